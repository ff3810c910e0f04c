package io.github.randomfeatures.io;

import io.github.randomfeatures.io.CsvChunkSplitter.Chunk;
import io.github.randomfeatures.linalg.Parallel;
import java.io.Reader;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Presents a delimited file as a {@link Table}, whose chunks are parsed in parallel. */
final class CsvTable {
    private static final int CHUNK_LENGTH = 1 << 18;
    private static final int CHUNKS_PER_THREAD = 4;
    private static final int MAX_CHUNK_COUNT = 32;

    private CsvTable() {}

    static Table create(Path file, String name, InputStreams.Head head, ReadRequest request) {
        CsvLayout layout = CsvLayout.detect(head, name, request);
        CsvChunkParser.Settings settings = CsvChunkParser.Settings.create(name, layout, request);
        return new Table(
                name,
                "line",
                layout.titles(),
                layout.hasHeader(),
                layout.numberParser().getDecimalMark(),
                layout.notes(),
                /* retainsAllText= */ false,
                textColumns ->
                        new ChunkPass(InputStreams.openText(file, name, request.options()), settings, textColumns));
    }

    private static final class ChunkPass implements Table.Pass {
        private final Reader reader;
        private final CsvChunkParser.Settings settings;
        private final BitSet textColumns;
        private final CsvChunkSplitter splitter;
        private @Nullable List<Chunk> prefetchedChunks;

        ChunkPass(Reader reader, CsvChunkParser.Settings settings, BitSet textColumns) {
            this.reader = reader;
            this.settings = settings;
            this.textColumns = textColumns;
            splitter = new CsvChunkSplitter(reader, settings.layout().dialect(), settings.sourceName(), CHUNK_LENGTH);
        }

        /** One task prefetches the next chunks, while the other tasks parse the current ones. */
        @Override
        public List<CellBlock> readBlocks() {
            int characterCount =
                    Math.min(MAX_CHUNK_COUNT, CHUNKS_PER_THREAD * Parallel.getThreadCount()) * CHUNK_LENGTH;
            List<Chunk> chunks = prefetchedChunks != null ? prefetchedChunks : splitter.readChunks(characterCount);
            CellBlock[] blocks = new CellBlock[chunks.size()];
            Parallel.forEach(1 + blocks.length, taskIndex -> {
                if (taskIndex == 0) {
                    prefetchedChunks = splitter.readChunks(characterCount);
                } else {
                    blocks[taskIndex - 1] =
                            new CsvChunkParser(settings, chunks.get(taskIndex - 1), textColumns).parse();
                }
            });
            return List.of(blocks);
        }

        @Override
        public void close() {
            InputStreams.close(reader);
        }
    }
}
