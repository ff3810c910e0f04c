package io.github.randomfeatures.report;

import java.awt.Font;
import java.awt.FontMetrics;
import java.awt.RenderingHints;
import java.awt.font.FontRenderContext;
import java.awt.font.LineMetrics;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.text.AttributedCharacterIterator;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.apache.batik.svggen.SVGGraphics2DIOException;
import org.apache.batik.svggen.SVGIDGenerator;
import org.w3c.dom.Element;

/**
 * A Batik SVG canvas that never initialises the JDK's font system, which fails on a server without fonts. The browser
 * renders the text, so the layout needs only estimated text sizes.
 */
final class SvgCanvas extends SVGGraphics2D {
    static final Font FONT = new UnloadedFont(Font.PLAIN, 12);
    static final Font HEADING_FONT = new UnloadedFont(Font.BOLD, 14);

    private static final float ASCENT = 0.9f;
    private static final float DESCENT = 0.22f;

    /** Creates a canvas whose element ids start with {@code idPrefix}, which must be unique within a page. */
    SvgCanvas(String idPrefix) {
        super(createContext(idPrefix), /* textAsShapes= */ false);
    }

    /** Returns the drawing as an svg element that scales with its container. */
    String toSvg(int width, int height, String description) {
        Element root = getRoot();
        // Batik gives this element the same id in every chart.
        ((Element) root.getElementsByTagName("defs").item(0)).removeAttribute("id");
        root.setAttribute("viewBox", "0 0 " + width + " " + height);
        root.setAttribute("width", String.valueOf(width));
        root.setAttribute("height", String.valueOf(height));
        root.setAttribute("font-family", "Helvetica, Arial, sans-serif");
        root.setAttribute("role", "img");
        root.setAttribute("aria-label", Text.replaceUnprintable(description));
        StringWriter out = new StringWriter();
        try {
            stream(root, out, /* useCss= */ false, /* escaped= */ false);
        } catch (SVGGraphics2DIOException e) {
            throw new UncheckedIOException(e);
        }
        String document = out.toString();
        return document.substring(document.indexOf("<svg")).replaceAll("\\R\\s*", " ");
    }

    @Override
    public FontMetrics getFontMetrics(Font font) {
        return new EstimatedMetrics(font);
    }

    /** Ignores rendering hints, because JFreeChart restores them to null, which Batik rejects. */
    @Override
    public void setRenderingHint(RenderingHints.Key key, Object value) {}

    private static SVGGeneratorContext createContext(String idPrefix) {
        SVGGeneratorContext context;
        try {
            context = SVGGeneratorContext.createDefault(DocumentBuilderFactory.newDefaultNSInstance()
                    .newDocumentBuilder()
                    .newDocument());
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException(e);
        }
        context.setGraphicContextDefaults(new Defaults());
        context.setComment(null);
        context.setPrecision(2);
        context.setIDGenerator(new SVGIDGenerator() {
            @Override
            public String generateID(String kind) {
                return super.generateID(idPrefix + kind);
            }
        });
        return context;
    }

    private static final class Defaults extends SVGGeneratorContext.GraphicContextDefaults {
        Defaults() {
            font = FONT;
        }
    }

    private static final class UnloadedFont extends Font {
        UnloadedFont(int style, int size) {
            // JFreeChart ignores a font that equals its default, so the name must differ.
            super("unloaded", style, size);
        }

        @Override
        public String getFamily() {
            return SANS_SERIF;
        }

        /** Returns this font, because Batik derives a font only to read its family name. */
        @Override
        public Font deriveFont(Map<? extends AttributedCharacterIterator.Attribute, ?> attributes) {
            return this;
        }

        @Override
        public LineMetrics getLineMetrics(String text, FontRenderContext context) {
            return new EstimatedLineMetrics(getSize());
        }
    }

    /** Font metrics that approximate those of Helvetica. */
    private static final class EstimatedMetrics extends FontMetrics {
        EstimatedMetrics(Font font) {
            super(font);
        }

        @Override
        public int stringWidth(String text) {
            return (int) Math.ceil(font.getSize()
                    * text.codePoints()
                            .mapToDouble(EstimatedMetrics::estimateWidthInEms)
                            .sum());
        }

        @Override
        public int getAscent() {
            return Math.round(ASCENT * font.getSize());
        }

        @Override
        public int getDescent() {
            return Math.round(DESCENT * font.getSize());
        }

        private static double estimateWidthInEms(int codePoint) {
            if (" .,:;'|!/()[]-fijlrtI".indexOf(codePoint) >= 0) {
                return 0.28;
            }
            if ("mwMW%…".indexOf(codePoint) >= 0 || codePoint >= 0x2e80) {
                return 0.92;
            }
            return Character.isUpperCase(codePoint) ? 0.69 : 0.556;
        }
    }

    private static final class EstimatedLineMetrics extends LineMetrics {
        private final float size;

        EstimatedLineMetrics(float size) {
            this.size = size;
        }

        @Override
        public float getAscent() {
            return ASCENT * size;
        }

        @Override
        public float getDescent() {
            return DESCENT * size;
        }

        @Override
        public float getHeight() {
            return getAscent() + getDescent();
        }

        @Override
        public float getLeading() {
            return 0;
        }

        @Override
        public int getNumChars() {
            return 0;
        }

        @Override
        public int getBaselineIndex() {
            return Font.ROMAN_BASELINE;
        }

        @Override
        public float[] getBaselineOffsets() {
            return new float[3];
        }

        @Override
        public float getStrikethroughOffset() {
            return 0;
        }

        @Override
        public float getStrikethroughThickness() {
            return 0;
        }

        @Override
        public float getUnderlineOffset() {
            return 0;
        }

        @Override
        public float getUnderlineThickness() {
            return 0;
        }
    }
}
