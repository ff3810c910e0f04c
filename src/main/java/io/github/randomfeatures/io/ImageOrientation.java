package io.github.randomfeatures.io;

import com.drew.imaging.ImageProcessingException;
import com.drew.imaging.jpeg.JpegMetadataReader;
import com.drew.imaging.png.PngMetadataReader;
import com.drew.imaging.tiff.TiffMetadataReader;
import com.drew.imaging.webp.WebpMetadataReader;
import com.drew.lang.ByteArrayReader;
import com.drew.metadata.Metadata;
import com.drew.metadata.exif.ExifIFD0Directory;
import com.drew.metadata.exif.ExifReader;
import io.github.randomfeatures.io.ImageFile.Size;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** An EXIF orientation, whose {@code code} is from 1 (stored upright) to 8. */
record ImageOrientation(int code) {
    private static final ImageOrientation UPRIGHT = new ImageOrientation(1);

    /** Bytes that every file with an orientation contains, by ImageIO format name. Other files are not parsed twice. */
    private static final Map<String, String> MARKERS =
            Map.of("jpeg", "Exif\0\0", "png", "eXIf", "webp", "EXIF", "tif", "\1\22|\22\1");

    static ImageOrientation read(Path file, byte[] content, String formatName) throws IOException {
        if (!MARKERS.containsKey(formatName) || !containsMarker(content, MARKERS.get(formatName))) {
            return UPRIGHT;
        }
        int code = OptionalLibrary.METADATA_EXTRACTOR.call(file, () -> Exif.readOrientation(content, formatName));
        return code < 1 || code > 8 ? UPRIGHT : new ImageOrientation(code);
    }

    private static boolean containsMarker(byte[] content, String alternatives) {
        // String.contains is vectorised, so copying the content costs less than a search of the array.
        String text = new String(content, StandardCharsets.ISO_8859_1);
        return Arrays.stream(alternatives.split("\\|", -1)).anyMatch(text::contains);
    }

    /** Converts a stored size to the displayed size, or the reverse. */
    Size transformSize(Size size) {
        return isTransposed() ? new Size(/* height= */ size.width(), /* width= */ size.height()) : size;
    }

    /** Returns the planes as displayed. */
    char[] transformPlanes(char[] planes, Size storedSize) {
        if (equals(UPRIGHT)) {
            return planes;
        }
        boolean reversesColumns = code == 2 || code == 3 || code == 7 || code == 8;
        boolean reversesRows = code == 3 || code == 4 || code == 6 || code == 7;
        int height = storedSize.height();
        int width = storedSize.width();
        char[] displayed = new char[planes.length];
        for (int i = 0; i < planes.length; i++) {
            int pixelIndex = i % (height * width);
            int y = reversesRows ? height - 1 - pixelIndex / width : pixelIndex / width;
            int x = reversesColumns ? width - 1 - pixelIndex % width : pixelIndex % width;
            displayed[i - pixelIndex + (isTransposed() ? x * height + y : y * width + x)] = planes[i];
        }
        return displayed;
    }

    private boolean isTransposed() {
        return code >= 5;
    }

    /** A separate class, so that the JVM loads the optional library only on use. */
    private static final class Exif {
        static int readOrientation(byte[] content, String formatName) throws IOException {
            InputStream input = new ByteArrayInputStream(content);
            try {
                Metadata metadata = switch (formatName) {
                    case "jpeg" -> JpegMetadataReader.readMetadata(input, List.of(new ExifReader()));
                    case "png" -> PngMetadataReader.readMetadata(input);
                    case "webp" -> WebpMetadataReader.readMetadata(input);
                    default -> TiffMetadataReader.readMetadata(new ByteArrayReader(content));
                };
                ExifIFD0Directory directory = metadata.getFirstDirectoryOfType(ExifIFD0Directory.class);
                Integer code = directory == null ? null : directory.getInteger(ExifIFD0Directory.TAG_ORIENTATION);
                return code == null ? 1 : code;
            } catch (ImageProcessingException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
    }
}
