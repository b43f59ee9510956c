package org.pocketderm

/** Something that the caller can put right. The message is one line that names the cause. */
sealed class PocketdermException(message: String, cause: Throwable?) : Exception(message, cause)

/** A photo can't be read whole. */
class PhotoException(val reason: Reason, message: String, cause: Throwable? = null) :
    PocketdermException(message, cause) {
    enum class Reason {
        /** It is missing, the app may not open it, or the bitmap is recycled. */
        UNREADABLE,
        EMPTY,

        /** It has too many bytes or pixels. */
        TOO_LARGE,

        /** It is in no format that this device decodes. */
        NOT_A_PHOTO,

        /** It is cut short or garbled. */
        DAMAGED
    }
}

/** A model, or its test vectors, can't be used. */
class ModelException(val reason: Reason, message: String, cause: Throwable? = null) :
    PocketdermException(message, cause) {
    enum class Reason {
        /** It is missing, or the app may not open it. */
        UNREADABLE,

        /** It is no pocketderm model, or the vectors are another model's. */
        FOREIGN,

        /** A later release wrote it. */
        NEWER,
        TRUNCATED,
        DAMAGED,

        /** The file is whole, and the engine can't run it. */
        ENGINE
    }
}
