package org.cutlens.app.bundle

import org.cutlens.app.Problem
import org.cutlens.app.ProblemException
import org.cutlens.app.copyAtMost
import org.cutlens.app.sha256
import org.cutlens.app.writeWhole
import java.io.EOFException
import java.io.File
import java.io.InputStream
import java.util.zip.CRC32
import java.util.zip.CheckedInputStream
import java.util.zip.ZipEntry
import java.util.zip.ZipException
import java.util.zip.ZipFile

const val MANIFEST_FILE = "manifest.json"
const val MODEL_FILE = "model.pte"
const val PROBE_FILE = "probe.rgb"

private val MAX_BYTES = mapOf(MANIFEST_FILE to 2_000_000L, MODEL_FILE to 500_000_000L, PROBE_FILE to 4_000_000L)

/** A bundle's files in a folder. */
class Unpacked(val folder: File) {
    val manifest = Manifest.parse(File(folder, MANIFEST_FILE).readText())

    /** The manifest holds the other files' checksums, so its own identifies the whole bundle. */
    val id = File(folder, MANIFEST_FILE).sha256()
}

/** Unpacks into [folder], checking the format version, names, sizes and checksums. */
fun unpack(source: InputStream, folder: File): Unpacked {
    val archive = File(folder, "bundle.zip")
    archive.writeWhole { source.copyAtMost(it, MAX_BYTES.values.sum(), Problem.BUNDLE_TOO_LARGE) }
    try {
        return ZipFile(archive).use { unpack(it, folder) }
    } catch (error: Exception) {
        val isDamage = error is ZipException || error is EOFException || error is IllegalArgumentException
        throw if (isDamage) ProblemException(Problem.BUNDLE_DAMAGED, "zip", error) else error
    } finally {
        archive.delete()
    }
}

private fun unpack(zip: ZipFile, folder: File): Unpacked {
    extract(zip, MANIFEST_FILE, folder)
    val unpacked = Unpacked(folder)
    // Only these fixed names are ever written, so no entry's own path is used.
    if (zip.size() != MAX_BYTES.size) throw ProblemException(Problem.BUNDLE_DAMAGED, "entries")
    for ((name, checksum) in unpacked.manifest.checksums) {
        if (extract(zip, name, folder) != checksum) throw ProblemException(Problem.BUNDLE_DAMAGED, "SHA-256: $name")
    }
    return unpacked
}

private fun extract(zip: ZipFile, name: String, folder: File): Checksum {
    val entry = zip.getEntry(name) ?: throw ProblemException(Problem.BUNDLE_DAMAGED, name)
    val file = File(folder, name)
    zip.extractTo(entry, file, MAX_BYTES.getValue(name), Problem.BUNDLE_TOO_LARGE)
    return Checksum(file.sha256(), file.length())
}

fun ZipFile.extractTo(entry: ZipEntry, file: File, limit: Long, tooLarge: Problem) =
    CheckedInputStream(getInputStream(entry), CRC32()).use { input ->
        file.writeWhole { input.copyAtMost(it, limit, tooLarge) }
        // ZipFile doesn't check this itself, and nothing else covers a manifest.
        if (input.checksum.value != entry.crc) throw ZipException(entry.name)
    }
