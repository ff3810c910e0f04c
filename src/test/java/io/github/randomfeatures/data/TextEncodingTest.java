package io.github.randomfeatures.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.internal.text.KeyCounts;
import io.github.randomfeatures.internal.text.NgramHasher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;

class TextEncodingTest {
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings()
                .withChars("abc")
                .ofMinLength(1)
                .ofMaxLength(4)
                .list()
                .ofMinSize(1)
                .ofMaxSize(6)
                .map(words -> String.join(" ", words));
    }

    @Provide
    Arbitrary<List<String>> corpora() {
        return texts().list().ofMinSize(1).ofMaxSize(8);
    }

    private static List<String> listWordNgrams(String text) {
        List<String> words = Arrays.asList(("^ " + text + " $").split(" ", -1));
        List<String> ngrams = new ArrayList<>(words.subList(1, words.size() - 1));
        IntStream.range(1, words.size()).forEach(index -> ngrams.add(words.get(index - 1) + " " + words.get(index)));
        return ngrams;
    }

    private static List<String> listCharacterNgrams(String text) {
        String padded = " " + text + " ";
        List<String> ngrams = new ArrayList<>();
        for (int length = 2; length <= 5; length++) {
            for (int startIndex = 0; startIndex + length <= padded.length(); startIndex++) {
                ngrams.add(padded.substring(startIndex, startIndex + length));
            }
        }
        return ngrams;
    }

    /** Computes tf-idf values on strings, without hashing. */
    private static DoubleStream computeExpectedValues(
            List<String> corpus, String text, Function<String, List<String>> listNgrams) {
        List<String> ngrams = listNgrams.apply(text);
        DoubleStream.Builder knownValues = DoubleStream.builder();
        double squaredNorm = 0;
        for (String ngram : ngrams.stream().distinct().toList()) {
            long frequency = corpus.stream()
                    .filter(other -> listNgrams.apply(other).contains(ngram))
                    .count();
            double value = (1 + Math.log(Collections.frequency(ngrams, ngram)))
                    * (1 + Math.log((1.0 + corpus.size()) / (1.0 + (double) Math.max(1, frequency))));
            squaredNorm += value * value;
            if (frequency > 0) {
                knownValues.add(value);
            }
        }
        double scale = Math.sqrt(0.5 / squaredNorm);
        return knownValues.build().map(value -> scale * value);
    }

    private static Map<Integer, Double> encode(TextEncoding encoding, String text) {
        Map<Integer, Double> entries = new TreeMap<>();
        encoding.encode(
                text, (index, value) -> assertThat(entries.put(index, value)).isNull());
        return entries;
    }

    @Property(tries = 100, seed = "1")
    void valuesEqualTfIdfComputedOnStrings(@ForAll("corpora") List<String> corpus, @ForAll("texts") String text) {
        double[] expected = DoubleStream.concat(
                        computeExpectedValues(corpus, text, TextEncodingTest::listWordNgrams),
                        computeExpectedValues(corpus, text, TextEncodingTest::listCharacterNgrams))
                .sorted()
                .toArray();

        assertThat(encode(TextEncoding.fit(corpus), text).values().stream()
                        .mapToDouble(value -> value)
                        .sorted()
                        .toArray())
                .containsExactly(expected, within(1e-12));
    }

    @Property(tries = 100, seed = "1")
    void anyUnicodeTextHasFiniteValuesAndANormOfAtMostOne(@ForAll @Size(min = 1, max = 3) List<String> corpus) {
        assertThat(encode(TextEncoding.fit(corpus), corpus.get(0)).values().stream()
                        .mapToDouble(value -> value * value)
                        .sum())
                .isBetween(0.0, 1 + 1e-12);
    }

    @Test
    void caseWidthCompositionAndWhiteSpaceDoNotMatter() {
        TextEncoding encoding = TextEncoding.fit(List.of("café strasse 12", "other words"));

        assertThat(encode(encoding, " CAFE\u0301\u00a0\n Straße\t１２ "))
                .isNotEmpty()
                .isEqualTo(encode(encoding, "café strasse 12"));
        assertThat(encode(encoding, " \n")).isEmpty();
    }

    @Test
    void splitsScriptsWithoutSpacesIntoWords() {
        assertThat(NgramHasher.splitWords("我喜欢北京")).containsExactly("我", "喜欢", "北京");
        assertThat(NgramHasher.splitWords("ฉันชอบแมว")).containsExactly("ฉัน", "ชอบ", "แมว");
        assertThat(NgramHasher.splitWords("Don't pay 3.50€!")).containsExactly("don't", "pay", "3.50", "€", "!");
    }

    @Test
    void aLimitedWidthRetainsTheMostFrequentNgrams() {
        // The word x, the pair of the start and x, and the runs " x", "x " and " x " occur in every text.
        TextEncoding encoding = TextEncoding.fit(List.of("x a", "x b", "x c")).limitWidth(5);

        assertThat(encode(encoding, "x")).hasSize(5);
        assertThat(encode(encoding, "a b c")).isEmpty();
        assertThat(encode(SerializationUtils.clone(encoding), "x b")).isEqualTo(encode(encoding, "x b"));
    }

    /** Saved models contain keys, so a change of the hash function or of ICU's rules must not alter them. */
    @Test
    void keysEqualThoseOfModelFormat2() {
        KeyCounts counts = NgramHasher.countNgrams("Don't pay 3.50€! Größe 東京に行きます ฉันชอบแมว 👍🏽");

        assertThat(IntStream.range(0, counts.getKeyCount())
                        .mapToLong(counts::getKey)
                        .sum())
                .isEqualTo(19_511_118_230L);
    }
}
