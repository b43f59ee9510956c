package org.pocketderm

import android.content.Context
import java.io.File
import org.junit.After
import org.junit.Rule
import org.junit.rules.TemporaryFolder
import org.junit.runner.RunWith
import org.pocketderm.testing.OnnxEngine
import org.pocketderm.testing.Python
import org.pocketderm.testing.onnxModel
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment

/** The real model, behind Android's real decoders. */
@RunWith(RobolectricTestRunner::class)
abstract class LibraryTest {
    @get:Rule val folder = TemporaryFolder()

    protected val context: Context get() = RuntimeEnvironment.getApplication()
    private val loading = lazy { Pocketderm.load(context, onnxModel, engine = OnnxEngine) }
    protected val model by loading

    @After
    fun closeModel() {
        if (loading.isInitialized()) model.close()
    }

    /** Has Pillow save a scene, in the format that [name] ends in. */
    protected fun draw(name: String, width: Int, height: Int, orientation: Int = 1): File =
        folder.root.resolve(name).also { Python.call("draw", it.path, width, height, orientation) }

    protected fun pixels(photo: File) = model.prepare(PhotoFile.read(photo)).pixels
}
