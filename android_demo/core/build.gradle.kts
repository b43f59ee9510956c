import org.jetbrains.kotlin.gradle.dsl.JvmTarget

plugins {
    alias(libs.plugins.kotlin.jvm)
    `java-test-fixtures`
}

java {
    sourceCompatibility = JavaVersion.VERSION_17
    targetCompatibility = JavaVersion.VERSION_17
}

kotlin { compilerOptions.jvmTarget = JvmTarget.JVM_17 }

dependencies {
    compileOnly(libs.android.json)
    testFixturesCompileOnly(libs.android.json)
    testFixturesApi(libs.junit)
    testFixturesImplementation(libs.onnxruntime)
    testImplementation(libs.android.json)
}
