import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.V17;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;

/**
 * Lays out enough of an Android SDK for the Gradle plugin, on a machine that has none.
 *
 * <pre>java -cp asm.jar StandInSdk.java android-all.jar FOLDER</pre>
 *
 * <p>The plugin fetches aapt2, R8 and the signer from Maven. From the SDK it reads only
 * android.jar, which is made here from the real framework (Robolectric's android-all) and this
 * JDK's java.* classes. Like the SDK's, it holds signatures and resources, and no code.
 */
final class StandInSdk {
    private static final String BUILD_TOOLS = "36.0.0";

    /** The plugin checks that these exist, and runs none of them. */
    private static final List<String> UNUSED_TOOLS = List.of(
            "aapt", "aapt2", "aidl", "core-lambda-stubs.jar", "dexdump", "split-select", "zipalign");

    private static final Pattern FRAMEWORK = Pattern.compile(
            "AndroidManifest\\.xml|resources\\.arsc|org/(json|xmlpull)/.*\\.class"
                    // Less the largest parts that no app of this kind calls, and anonymous classes.
                    + "|android/(?!icu|car|health|adservices|(hardware|net|media(?!/session))/.*/)"
                    + "(?!.*\\$(Stub|Default|\\$|\\d)).*\\.class");
    private static final Pattern JAVA = Pattern.compile("javax?/(?!.*\\$\\d).*\\.class");

    public static void main(String[] arguments) throws IOException {
        Path sdk = Path.of(arguments[1]);
        try (var androidAll = FileSystems.newFileSystem(Path.of(arguments[0]))) {
            writePlatform(androidAll.getPath("/"), sdk.resolve("platforms"));
        }
        Path tools = Files.createDirectories(sdk.resolve("build-tools/" + BUILD_TOOLS));
        Files.writeString(tools.resolve("source.properties"), "Pkg.Revision=" + BUILD_TOOLS);
        for (String name : UNUSED_TOOLS) {
            new ZipOutputStream(Files.newOutputStream(tools.resolve(name))).close();
        }
    }

    private static void writePlatform(Path framework, Path platforms) throws IOException {
        var build = new Properties();
        build.load(Files.newBufferedReader(framework.resolve("build.prop")));
        String api = build.getProperty("ro.build.version.sdk");
        Path platform = Files.createDirectories(platforms.resolve("android-" + api));
        Files.copy(framework.resolve("build.prop"), platform.resolve("build.prop"));
        Files.writeString(
                platform.resolve("source.properties"), "Pkg.Revision=1\nAndroidVersion.ApiLevel=" + api);

        var file = new BufferedOutputStream(Files.newOutputStream(platform.resolve("android.jar")));
        try (var jar = new ZipOutputStream(file)) {
            jar.setLevel(Deflater.NO_COMPRESSION);
            copy(framework, FRAMEWORK, jar);
            for (String module : List.of("java.base", "java.logging")) {
                copy(Path.of(URI.create("jrt:/" + module)), JAVA, jar);
            }
        }
    }

    private static void copy(Path root, Pattern wanted, ZipOutputStream jar) throws IOException {
        try (var paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                String name = root.relativize(path).toString();
                if (wanted.matcher(name).matches()) {
                    byte[] content = Files.readAllBytes(path);
                    jar.putNextEntry(new ZipEntry(name));
                    jar.write(name.endsWith(".class") ? signaturesOf(content) : content);
                }
            }
        }
    }

    private static byte[] signaturesOf(byte[] classFile) {
        var reader = new ClassReader(classFile);
        var writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        var stripper = new ClassVisitor(ASM9, writer) {
            @Override
            public void visit(
                    int version, int access, String name, String signature, String base, String[] interfaces) {
                super.visit(V17, access, name, signature, base, interfaces); // so that Java 17 loads it
            }

            @Override
            public FieldVisitor visitField(int access, String name, String type, String signature, Object value) {
                return isApi(access, type) ? super.visitField(access, name, type, signature, value) : null;
            }

            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String type, String signature, String[] exceptions) {
                if (!isApi(access, type)) {
                    return null;
                }
                var method = super.visitMethod(access, name, type, signature, exceptions);
                if ((access & (ACC_ABSTRACT | ACC_NATIVE)) != 0) {
                    return method;
                }
                return throwing(method, name.equals("<init>") ? reader.getSuperName() : null);
            }
        };
        reader.accept(stripper, ClassReader.SKIP_CODE);
        return writer.toByteArray();
    }

    private static boolean isApi(int access, String type) {
        return (access & (ACC_PUBLIC | ACC_PROTECTED)) != 0 && !type.contains("/internal/");
    }

    /** A constructor must first call that of its {@code base} class. */
    private static MethodVisitor throwing(MethodVisitor method, String base) {
        return new MethodVisitor(ASM9, method) {
            @Override
            public void visitEnd() {
                visitCode();
                if (base != null) {
                    visitVarInsn(ALOAD, 0);
                    visitMethodInsn(INVOKESPECIAL, base, "<init>", "()V", false);
                }
                visitInsn(ACONST_NULL);
                visitInsn(ATHROW);
                visitMaxs(0, 0);
                super.visitEnd();
            }
        };
    }
}
