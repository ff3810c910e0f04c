package io.github.randomfeatures.spark;

import io.github.randomfeatures.train.ModelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.BiFunction;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.SparkSession;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import scala.Option;

/** Saves and loads models on any Hadoop file system, as MLlib metadata and the network in {@code model.zip}. */
final class ModelPersistence {
    private static final String NETWORK_FILE_NAME = "model.zip";

    private ModelPersistence() {}

    static final class Writer extends MLWriter {
        private final RandomReluModel<?> model;

        Writer(RandomReluModel<?> model) {
            this.model = model;
        }

        @Override
        public void saveImpl(String directory) {
            Path file = new Path(directory, NETWORK_FILE_NAME);
            try (OutputStream out = getFileSystem(file, sparkSession()).create(file)) {
                ModelFiles.save(model.net, out);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            // The metadata is written last, so that an incomplete directory fails to load.
            DefaultParamsWriter.saveMetadata(model, directory, sparkSession());
        }
    }

    static final class Reader<M extends RandomReluModel<M>> extends MLReader<M> {
        private final Class<M> type;
        private final BiFunction<String, MultiLayerNetwork, M> constructor;

        Reader(Class<M> type, BiFunction<String, MultiLayerNetwork, M> constructor) {
            this.type = type;
            this.constructor = constructor;
        }

        @Override
        public M load(String directory) {
            DefaultParamsReader.Metadata metadata =
                    DefaultParamsReader.loadMetadata(directory, sparkSession(), type.getName());
            Path file = new Path(directory, NETWORK_FILE_NAME);
            try (InputStream in = getFileSystem(file, sparkSession()).open(file)) {
                M model = constructor.apply(metadata.uid(), ModelFiles.load(in, file.toString()));
                metadata.getAndSetParams(model, Option.empty());
                return model;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static FileSystem getFileSystem(Path file, SparkSession spark) throws IOException {
        return file.getFileSystem(spark.sessionState().newHadoopConf());
    }
}
