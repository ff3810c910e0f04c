package io.github.randomfeatures.internal.dl4j;

import io.github.randomfeatures.internal.Checks;
import java.util.Objects;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.nd4j.shade.jackson.databind.JavaType;
import org.nd4j.shade.jackson.databind.ObjectReader;
import org.nd4j.shade.jackson.databind.cfg.MapperConfig;
import org.nd4j.shade.jackson.databind.jsontype.DefaultBaseTypeLimitingValidator;
import org.nd4j.shade.jackson.databind.type.TypeFactory;
import org.nd4j.shade.jackson.databind.util.LookupCache;

/**
 * Deserialises untrusted network configurations. DL4J's own mapper initialises any class that the JSON names. This one
 * first loads the class without initialising it, and rejects it unless it is a subtype of the field's declared type.
 */
public final class ConfigurationMapper {
    private static final ObjectReader READER = NeuralNetConfiguration.mapper()
            .copy()
            .setPolymorphicTypeValidator(new SubtypeValidator())
            .setTypeFactory(new NonGenericTypeFactory())
            .readerFor(MultiLayerConfiguration.class);

    private ConfigurationMapper() {}

    /**
     * Returns the reader of {@link MultiLayerConfiguration}. The first call builds it, which needs no native library.
     */
    public static ObjectReader getReader() {
        return READER;
    }

    /** Jackson would initialise the type arguments of a name such as {@code DenseLayer<Other>} without validation. */
    private static final class NonGenericTypeFactory extends TypeFactory {
        private static final long serialVersionUID = 1;

        NonGenericTypeFactory() {
            super((LookupCache<Object, JavaType>) null);
        }

        @Override
        public JavaType constructFromCanonical(String typeName) {
            throw Checks.createException("its configuration names the generic type %s", typeName);
        }
    }

    /** The superclass rejects declared types, such as Object and Serializable, that would admit almost any class. */
    private static final class SubtypeValidator extends DefaultBaseTypeLimitingValidator {
        private static final long serialVersionUID = 1;

        @Override
        public Validity validateSubClassName(MapperConfig<?> config, JavaType baseType, String className) {
            Checks.require(
                    baseType.getRawClass().isAssignableFrom(loadUninitialised(className)),
                    "its configuration names the class %s, which is not a subtype of %s",
                    className,
                    baseType.getRawClass().getName());
            return Validity.ALLOWED;
        }

        /** Searches the class loaders in Jackson's order. */
        private static Class<?> loadUninitialised(String className) {
            ClassLoader libraryLoader = ObjectReader.class.getClassLoader();
            ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
            for (ClassLoader loader :
                    new ClassLoader[] {Objects.requireNonNullElse(contextLoader, libraryLoader), libraryLoader}) {
                try {
                    return Class.forName(className, /* initialize= */ false, loader);
                } catch (ClassNotFoundException | LinkageError e) {
                    // The next loader may have the class.
                }
            }
            throw Checks.createException("it needs the class %s, which is not on the class path", className);
        }
    }
}
