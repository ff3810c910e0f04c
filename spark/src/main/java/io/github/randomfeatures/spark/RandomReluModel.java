package io.github.randomfeatures.spark;

import java.util.List;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * A fitted network that appends columns to a data frame. It is saved as a directory with MLlib metadata and a DL4J zip.
 *
 * @param <M> the concrete model class
 */
public abstract class RandomReluModel<M extends RandomReluModel<M>> extends Model<M>
        implements LayerParams, MLWritable {
    private static final long serialVersionUID = 1;

    /** This network is never modified or exposed to callers. */
    final MultiLayerNetwork net;

    final NetworkEvaluator evaluator;
    private final String uid;

    RandomReluModel(String uid, MultiLayerNetwork net, NetworkEvaluator evaluator) {
        this.uid = uid;
        this.net = net;
        this.evaluator = evaluator;
    }

    abstract String getInputColumnName();

    abstract List<OutputColumn> listOutputColumns();

    /** Returns a model that shares this network and has no parameters set. */
    abstract M createEmptyCopy();

    /** Returns the size of the input vectors. */
    public int numFeatures() {
        return evaluator.pipeline().inputCount();
    }

    @Override
    public Dataset<Row> transform(Dataset<?> data) {
        return DataFrames.appendOutputs(
                data, transformSchema(data.schema()), getInputColumnName(), evaluator, listOutputColumns());
    }

    @Override
    public StructType transformSchema(StructType schema) {
        DataFrames.requireVectors(schema, getInputColumnName());
        return DataFrames.appendColumns(schema, listOutputColumns());
    }

    @Override
    public String uid() {
        return uid;
    }

    @Override
    public M copy(ParamMap extra) {
        return copyValues(createEmptyCopy(), extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return new ModelPersistence.Writer(this);
    }

    @SuppressWarnings("unchecked") // Each subclass names itself as M.
    final <T> M setParam(Param<T> param, T value) {
        return (M) set(param, value);
    }
}
