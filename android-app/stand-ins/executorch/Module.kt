// Test-only stand-in: see stand-ins/README.md.
package org.pytorch.executorch

class Tensor internal constructor(
    internal val bytes: ByteArray,
    internal val shape: LongArray,
    val dataAsFloatArray: FloatArray,
) {
    companion object {
        @JvmStatic fun fromBlobUnsigned(data: ByteArray, shape: LongArray) = Tensor(data, shape, FloatArray(0))
    }
}

class EValue private constructor(private val tensor: Tensor) {
    fun toTensor() = tensor

    companion object {
        @JvmStatic fun from(tensor: Tensor) = EValue(tensor)
    }
}

class Module private constructor(path: String, private val threads: Int) {
    private var handle = open(path)

    init {
        // The real library resets the process's one thread pool.
        poolThreads = threads
        mostOpen = maxOf(mostOpen, ++openNow)
    }

    fun forward(vararg inputs: EValue): Array<EValue> {
        check(handle != 0L) { "the module was destroyed" }
        if (threads != poolThreads) throw AssertionError("the real library would hang: its thread pool was replaced")
        failure?.let { throw it }
        val input = inputs.single().toTensor()
        val outputs = checkNotNull(run(handle, input.bytes, input.shape)) { "ExecuTorch could not run the program" }
        return outputs.map { EValue.from(Tensor(ByteArray(0), LongArray(0), it)) }.toTypedArray()
    }

    fun destroy() {
        if (handle != 0L) openNow -= 1
        close(handle)
        handle = 0
    }

    private external fun open(path: String): Long

    private external fun run(handle: Long, bytes: ByteArray, shape: LongArray): Array<FloatArray>?

    private external fun close(handle: Long)

    companion object {
        const val LOAD_MODE_MMAP = 1

        private var poolThreads = 0
        private var openNow = 0

        /** For tests: the most modules that were open together, and what the next runs throw. */
        var mostOpen = 0
        var failure: RuntimeException? = null

        init {
            System.loadLibrary("executorch_stand_in")
        }

        @Suppress("UNUSED_PARAMETER")
        @JvmStatic
        fun load(path: String?, mode: Int, threads: Int) = Module(checkNotNull(path), threads)
    }
}
