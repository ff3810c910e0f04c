package io.github.randomfeatures.io;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.Checks;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.apache.commons.io.IOUtils;

/** Decodes one image as a viewer displays it: with its orientation applied, on a white background. */
final class ImageFile {
    private static final Set<String> JDK_EXTENSIONS =
            Set.of("png", "jpg", "jpeg", "jpe", "jfif", "gif", "bmp", "tif", "tiff");
    private static final Map<String, OptionalLibrary> PLUGINS_BY_EXTENSION = Map.of(
            "webp", OptionalLibrary.WEBP,
            "pbm", OptionalLibrary.PNM,
            "pgm", OptionalLibrary.PNM,
            "ppm", OptionalLibrary.PNM,
            "pnm", OptionalLibrary.PNM);
    /** These count as unreadable images, so that a data set cannot lose most of its files as if they were clutter. */
    private static final Set<String> UNSUPPORTED_EXTENSIONS = Set.of("heic", "heif", "avif", "jp2", "jxl", "dcm");

    private static final long MAX_FILE_BYTES = 2_000_000_000;
    /** Along each axis, a large image is subsampled to between this many and twice this many pixels per output pixel. */
    private static final int OVERSAMPLING = 8;

    private static final ImageTypeSpecifier INTERLEAVED_RGB = ImageTypeSpecifier.createInterleaved(
            ColorSpace.getInstance(ColorSpace.CS_sRGB), new int[] {0, 1, 2}, DataBuffer.TYPE_BYTE, false, false);

    private ImageFile() {}

    record Size(int height, int width) {
        @Override
        public String toString() {
            return height + " x " + width;
        }
    }

    /** A file that no decoder can read. A valid image that exceeds a limit causes an InvalidInputException instead. */
    static final class CorruptImageException extends Exception {
        private static final long serialVersionUID = 1;

        CorruptImageException(Path file, Exception cause) {
            super(
                    file
                            + (cause instanceof EOFException
                                    ? " is truncated"
                                    : " cannot be decoded: " + cause.getMessage()),
                    cause);
        }
    }

    private interface ReaderAction<T> {
        T apply(ImageReader reader, ImageOrientation orientation) throws IOException;
    }

    static boolean isImage(Path file) {
        String extension = getExtension(file);
        return JDK_EXTENSIONS.contains(extension)
                || PLUGINS_BY_EXTENSION.containsKey(extension)
                || UNSUPPORTED_EXTENSIONS.contains(extension);
    }

    /** Returns the displayed size without decoding the pixels. */
    static Size readSize(Path file) throws CorruptImageException {
        return applyReader(
                file,
                (reader, orientation) -> orientation.transformSize(new Size(reader.getHeight(0), reader.getWidth(0))));
    }

    /** Decodes {@code file} and resizes it to {@code size} by area averaging. */
    static ImagePixels read(Path file, Size size) throws CorruptImageException {
        return applyReader(file, (reader, orientation) -> {
            Size storedSize = orientation.transformSize(size);
            ImageResizer resizer = new ImageResizer(decode(file, reader, storedSize));
            char[] planes = resizer.resize(storedSize.height(), storedSize.width());
            return ImagePixels.pack(
                    orientation.transformPlanes(planes, storedSize), resizer.getChannelCount(), resizer.getMaxLevel());
        });
    }

    private static BufferedImage decode(Path file, ImageReader reader, Size outputSize) throws IOException {
        int height = reader.getHeight(0);
        int width = reader.getWidth(0);
        Checks.require(
                (long) width * height <= Limits.MAX_IMAGE_PIXEL_COUNT,
                "%s has more than %,d pixels",
                file,
                Limits.MAX_IMAGE_PIXEL_COUNT);
        // The Netpbm decoder returns wrong pixels when it subsamples columns.
        int xStep = getFormatName(reader).equals("pnm") ? 1 : Math.max(1, width / (OVERSAMPLING * outputSize.width()));
        int yStep = Math.max(1, height / (OVERSAMPLING * outputSize.height()));
        ImageReadParam parameters = reader.getDefaultReadParam();
        parameters.setSourceSubsampling(xStep, yStep, 0, 0);
        if (getFormatName(reader).equals("jpeg")
                && reader.getImageTypes(0).next().getBufferedImageType() == BufferedImage.TYPE_3BYTE_BGR) {
            // Converting to the default BGR layout would add half of the decoding time.
            parameters.setDestination(
                    INTERLEAVED_RGB.createBufferedImage(1 + (width - 1) / xStep, 1 + (height - 1) / yStep));
        }
        // The JPEG decoder reports truncation only as a warning, and fills the remaining pixels with grey.
        List<String> warnings = new ArrayList<>();
        reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning.toLowerCase(Locale.ROOT)));
        BufferedImage image = reader.read(0, parameters);
        if (warnings.stream().anyMatch(warning -> warning.contains("truncated") || warning.contains("premature"))) {
            throw new EOFException();
        }
        Checks.require(
                image.getColorModel().getComponentSize(0) <= Short.SIZE
                        && image.getRaster().getTransferType() != DataBuffer.TYPE_SHORT,
                "%s has signed or floating-point levels, which have no fixed range; save it with 8 or 16 unsigned bits",
                file);
        return image;
    }

    private static <T> T applyReader(Path file, ReaderAction<T> action) throws CorruptImageException {
        byte[] content = readContent(file);
        try (ImageInputStream input = new MemoryCacheImageInputStream(new ByteArrayInputStream(content))) {
            Iterator<ImageReader> readers = ImageIO.getImageReaders(input);
            if (!readers.hasNext()) {
                OptionalLibrary plugin = PLUGINS_BY_EXTENSION.get(getExtension(file));
                if (plugin != null
                        && !ImageIO.getImageReadersBySuffix(getExtension(file)).hasNext()) {
                    throw plugin.createMissingException(file);
                }
                throw new IOException("it is not a PNG, JPEG, GIF, BMP, TIFF, WebP or Netpbm image");
            }
            ImageReader reader = readers.next();
            try {
                reader.setInput(input, true, true);
                return action.apply(reader, ImageOrientation.read(file, content, getFormatName(reader)));
            } finally {
                reader.dispose();
            }
        } catch (InvalidInputException | CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // The decoders throw many kinds of unchecked exception on corrupt files.
            throw new CorruptImageException(file, e);
        }
    }

    private static byte[] readContent(Path file) {
        try (SeekableByteChannel channel = Files.newByteChannel(file)) {
            long size = channel.size();
            Checks.require(size <= MAX_FILE_BYTES, "%s has more than %,d bytes", file, MAX_FILE_BYTES);
            return IOUtils.readFully(Channels.newInputStream(channel), (int) size);
        } catch (IOException e) {
            throw InputStreams.translateException(file.toString(), e);
        }
    }

    private static String getFormatName(ImageReader reader) throws IOException {
        return reader.getFormatName().toLowerCase(Locale.ROOT).replace("tiff", "tif");
    }

    private static String getExtension(Path file) {
        String name = InputStreams.getFileName(file);
        return name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    }
}
