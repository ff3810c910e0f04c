package io.github.randomfeatures.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a size such as 3g, 1.5GB or 800MiB. Units are powers of 1,024, as for the JVM's own options. */
final class ByteSize implements ITypeConverter<Long> {
    private static final String UNITS = "kmgt";
    private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([" + UNITS + "])i?)?b?");

    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw new TypeConversionException("'" + text + "' is not a size such as 800m or 3g");
        }
        int power = size.group(2) == null ? 0 : 1 + UNITS.indexOf(size.group(2));
        return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
    }
}
