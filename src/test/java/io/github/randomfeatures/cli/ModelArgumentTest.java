package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.TestData;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelArgumentTest {
    @Test
    void pretrainedModelClassifiesResizedDigit(@TempDir Path directory) throws IOException {
        BufferedImage image = new BufferedImage(112, 112, BufferedImage.TYPE_INT_RGB);
        for (int j = 0; j < 80 * 12; j++) {
            image.setRGB(52 + j % 12, 16 + j / 12, 0xffffff);
        }
        Path file = directory.resolve("one.png");
        ImageIO.write(image, "png", file.toFile());
        CommandRun run = CommandRun.execute("predict", "mnist-conv", file);
        assertThat(run.out().lines()).as(run.err()).hasSize(2).last().asString().startsWith("1,");
    }

    @Test
    void pretrainedModelHasDocumentedAccuracy() throws IOException {
        CommandRun run = CommandRun.execute("evaluate", "mnist-conv", TestData.path("mnist"), "--json");
        assertThat(run.parseJson().get("accuracy").asDouble()).isBetween(0.9941, 0.9943);
    }

    @Test
    void listsPretrainedModelsForUnknownName() {
        CommandRun.execute("evaluate", "mnist", "mnist").assertRejected("no model file mnist", "fashion-mnist-relu");
    }
}
