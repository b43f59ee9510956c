import org.gradle.api.tasks.testing.logging.TestExceptionFormat
import org.jetbrains.kotlin.gradle.tasks.KotlinCompile

plugins {
    alias(libs.plugins.android.application) apply false
    alias(libs.plugins.android.library) apply false
    alias(libs.plugins.kotlin.jvm) apply false
}

val modelFolder: File =
    file(
        providers.gradleProperty("pocketderm.model").getOrElse("../runtime/pocketderm/models/rash")
    )
if (!modelFolder.resolve("model.tflite").isFile) {
    throw GradleException(
        "$modelFolder holds no model.tflite: " +
            "set pocketderm.model to the folder that `pocketderm export` wrote"
    )
}
extra["modelFolder"] = modelFolder

subprojects {
    group = "org.pocketderm"

    tasks.withType<KotlinCompile>().configureEach { compilerOptions.allWarningsAsErrors = true }

    tasks.withType<Test>().configureEach {
        val photos = providers.environmentVariable("POCKETDERM_DATA").getOrElse("../shared/data")
        val python = providers.environmentVariable("POCKETDERM_PYTHON").getOrElse("")
        val reference = rootDir.resolve("tools/reference.py")
        inputs.files(fileTree(modelFolder), reference)
        systemProperty("pocketderm.model", modelFolder)
        systemProperty("pocketderm.photos", rootDir.parentFile.resolve(photos))
        systemProperty("pocketderm.python", python)
        systemProperty("pocketderm.reference", reference)
        environment("ORT_DISABLE_TELEMETRY", "1")
        maxHeapSize = "2g"
        // Robolectric reaches into the JDK for file descriptors.
        jvmArgs(
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.access=ALL-UNNAMED"
        )
        // The tests are too short for the optimising compiler to pay.
        if (!providers.gradleProperty("benchmark").isPresent) jvmArgs("-XX:TieredStopAtLevel=1")
        testLogging {
            events("skipped", "failed", "standardOut")
            exceptionFormat = TestExceptionFormat.FULL
        }
    }
}

val ktlint: Configuration by configurations.creating {
    attributes.attribute(Bundling.BUNDLING_ATTRIBUTE, objects.named(Bundling.SHADOWED))
}

dependencies { ktlint(libs.ktlint) }

tasks.register<JavaExec>("ktlint") {
    group = "verification"
    description = "Checks the style of all Kotlin. With -Pformat, corrects it."
    classpath = ktlint
    mainClass = "com.pinterest.ktlint.Main"
    args("--relative", "**/*.kt", "**/*.kts", "!**/build/**")
    if (providers.gradleProperty("format").isPresent) args("--format")
    jvmArgs("-XX:TieredStopAtLevel=1")
}
