/** The complexity measures, lower bounds and hard classes of Kamath, Montasser and Srebro (2020). */
@NullMarked
package io.github.randomfeatures.limits;

import org.jspecify.annotations.NullMarked;
