plugins { alias(libs.plugins.android.library) }

android {
    namespace = "org.pocketderm"
    compileSdk = libs.versions.targetSdk.get().toInt()
    defaultConfig {
        minSdk = libs.versions.minSdk.get().toInt()
        consumerProguardFiles("consumer-rules.pro")
    }
    compileOptions {
        sourceCompatibility = JavaVersion.VERSION_17
        targetCompatibility = JavaVersion.VERSION_17
    }
    testOptions.unitTests.all {
        // `-Pbenchmark=ROUNDS` runs the benchmark in place of the tests.
        val rounds = providers.gradleProperty("benchmark").orNull
        if (rounds == null) {
            it.exclude("**/Benchmark*")
        } else {
            it.include("**/Benchmark*")
            it.systemProperty("pocketderm.rounds", rounds.ifEmpty { "200" })
            it.outputs.upToDateWhen { false }
        }
    }
}

dependencies {
    api(project(":core"))
    implementation(libs.litert) {
        // These serve LiteRT's model downloader, and would bring Play services, background
        // workers and their permissions. The Interpreter uses none of them.
        exclude(group = "com.google.android.play")
        exclude(group = "androidx.lifecycle")
        exclude(group = "com.google.guava")
        exclude(group = "org.jetbrains.kotlinx")
    }
    testImplementation(testFixtures(project(":core")))
    testImplementation(libs.robolectric)
}
