plugins { alias(libs.plugins.android.application) }

android {
    namespace = "org.pocketderm.demo"
    compileSdk = libs.versions.targetSdk.get().toInt()
    defaultConfig {
        minSdk = libs.versions.minSdk.get().toInt()
        targetSdk = libs.versions.targetSdk.get().toInt()
        versionCode = 2
        versionName = "0.2.0"
    }
    buildTypes.named("release") {
        isMinifyEnabled = true
        proguardFiles(getDefaultProguardFile("proguard-android-optimize.txt"))
        // So that it installs. To publish an app, sign it with a key of your own.
        signingConfig = signingConfigs.getByName("debug")
    }
    compileOptions {
        sourceCompatibility = JavaVersion.VERSION_17
        targetCompatibility = JavaVersion.VERSION_17
    }
    // LiteRT's libraries come stripped, so no NDK is needed.
    packaging.jniLibs.keepDebugSymbols += "**/*.so"
    testOptions.unitTests.isIncludeAndroidResources = true
}

dependencies {
    implementation(project(":library"))
    testImplementation(testFixtures(project(":core")))
    testImplementation(libs.robolectric)
}

/** Gathers the model, its test vectors, and the advice that every pocketderm demo gives. */
abstract class GatherAssets : DefaultTask() {
    @get:InputDirectory abstract val model: DirectoryProperty

    @get:InputFile abstract val advice: RegularFileProperty

    @get:OutputDirectory abstract val assets: DirectoryProperty

    @get:Inject abstract val files: FileSystemOperations

    @TaskAction
    fun gather() {
        files.sync {
            from(model) { include("model.tflite", "vectors/*") }
            from(advice)
            into(assets)
        }
    }
}

val runtime = rootDir.parentFile.resolve("runtime/pocketderm")
val modelFolder = rootProject.extra["modelFolder"] as File
if (modelFolder.startsWith(runtime)) {
    logger.warn(
        "The bundled model is for non-commercial research only, and is no medical device. " +
            "For any other use, train your own (docs/training.md) and set pocketderm.model."
    )
}

androidComponents.onVariants { variant ->
    val gather = tasks.register<GatherAssets>(variant.computeTaskName("gather", "assets")) {
        model = modelFolder
        advice = runtime.resolve("advice.json")
    }
    variant.sources.assets?.addGeneratedSourceDirectory(gather, GatherAssets::assets)
}
