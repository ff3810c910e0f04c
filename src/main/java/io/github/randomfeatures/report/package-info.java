/**
 * Results as self-contained HTML pages with SVG charts.
 *
 * <p>This package needs two optional dependencies: {@code org.jfree:jfreechart} and
 * {@code org.apache.xmlgraphics:batik-svggen}.
 */
@NullMarked
package io.github.randomfeatures.report;

import org.jspecify.annotations.NullMarked;
