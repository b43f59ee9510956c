package org.pocketderm.testing

import org.junit.Assert.assertEquals
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.pocketderm.ModelException
import org.pocketderm.PhotoException

fun assertRefused(reason: ModelException.Reason, words: String, action: () -> Unit) {
    val error = assertThrows(ModelException::class.java, action)
    assertEquals(error.message, reason, error.reason)
    assertOneLineWith(words, error)
}

fun assertRefused(reason: PhotoException.Reason, words: String, action: () -> Unit) {
    val error = assertThrows(PhotoException::class.java, action)
    assertEquals(error.message, reason, error.reason)
    assertOneLineWith(words, error)
}

private fun assertOneLineWith(words: String, error: Exception) =
    assertTrue(error.message, words in error.message.orEmpty().lines().single())
