package org.cutlens.app.photo

import java.io.File
import java.io.RandomAccessFile
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.channels.FileChannel

private const val JPEG_START_OF_SCAN = 0xFFDA
private const val JPEG_END = 0xFFD9
private const val PNG_END = 0x49454E44

/** BitmapFactory fills in what a truncated file lacks, and the model would judge the filling. */
fun isCutShort(file: File, mimeType: String?): Boolean = RandomAccessFile(file, "r").use {
    val bytes: ByteBuffer = it.channel.map(FileChannel.MapMode.READ_ONLY, 0, it.length())
    val size = bytes.limit()
    when (mimeType) {
        // From the back: the end marker is last, or followed by a motion photo's video.
        "image/jpeg" -> (size - 2 downTo firstScan(bytes)).none { at -> bytes.unsignedShort(at) == JPEG_END }

        "image/png" -> (size - 4 downTo 0).none { at -> bytes.getInt(at) == PNG_END }

        "image/webp" -> bytes.order(ByteOrder.LITTLE_ENDIAN).getInt(4) + 8L > size

        else -> false
    }
}

/** Past the metadata, whose thumbnail has an end marker of its own. */
private fun firstScan(jpeg: ByteBuffer): Int {
    var at = 2
    while (at + 4 <= jpeg.limit() && jpeg.unsignedShort(at) != JPEG_START_OF_SCAN) {
        val isSegment = jpeg.unsignedShort(at) in 0xFFC0..0xFFFE
        at += if (isSegment) 2 + jpeg.unsignedShort(at + 2) else 1
    }
    return at
}

private fun ByteBuffer.unsignedShort(at: Int) = getShort(at).toInt() and 0xFFFF
