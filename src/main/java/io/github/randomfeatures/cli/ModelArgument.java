package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.zoo.Pretrained;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** Resolves the MODEL argument of a command. */
final class ModelArgument {
    static final String DESCRIPTION =
            "A model zip, or a pretrained model: mnist-conv, mnist-relu, fashion-mnist-conv, fashion-mnist-relu.";

    private ModelArgument() {}

    /** A file takes precedence over a pretrained model of the same name. */
    static MultiLayerNetwork load(String model) throws IOException {
        Path file = Path.of(model);
        Optional<Pretrained> pretrained = Pretrained.named(model);
        if (pretrained.isPresent() && !Files.isRegularFile(file)) {
            return pretrained.get().load();
        }
        Checks.require(
                Files.exists(file),
                "there is no model file %s; the pretrained models are %s",
                model,
                List.of(Pretrained.values()));
        return ModelFiles.load(file);
    }
}
