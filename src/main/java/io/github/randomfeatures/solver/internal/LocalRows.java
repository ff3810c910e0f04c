package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.random.RandomStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Feature rows in this process. Features that exceed the memory budget are spilled to a temporary file. */
public final class LocalRows implements FeatureRows, AutoCloseable {
    private static final int MAX_BUFFERS = 16;

    private final int featureCount;
    private final int problemCount;
    private final Precision precision;
    private final int blockRowCount;
    private final int bufferCount;
    private final long availableBytes;
    /** A block ID has the partition index in its upper 32 bits and the block index in its lower 32 bits. */
    private final long firstBlockId;

    private final List<Block> blocks = new ArrayList<>();
    /** The position of each block's features in the spill file, or -1 for a resident block. */
    private final List<Long> filePositions = new ArrayList<>();

    private final Queue<Matrix> freeBuffers = new ConcurrentLinkedQueue<>();
    private final Map<Block, Matrix> acquiredBuffers = new ConcurrentHashMap<>();
    private final @Nullable SpillFile spillFile;
    private long remainingResidentBytes;

    /**
     * Creates an empty set of rows.
     *
     * @param rowCount the number of rows that will be added
     * @param budgetBytes the memory for the features and the solver state
     * @param partitionIndex the index of these rows in a partitioned data set, or 0
     * @param spillDirectory the directory for the features that exceed {@code budgetBytes}
     * @throws io.github.randomfeatures.InvalidInputException if the solver state and buffers exceed {@code budgetBytes}
     */
    public LocalRows(
            int featureCount,
            int problemCount,
            Precision precision,
            long rowCount,
            long budgetBytes,
            int partitionIndex,
            Path spillDirectory) {
        this(
                featureCount,
                problemCount,
                precision,
                rowCount,
                budgetBytes,
                partitionIndex,
                spillDirectory,
                (long) Block.computeStride(featureCount) * precision.getByteCount());
    }

    /**
     * Wraps {@code features} without copying. Each block costs one dense row per pass, so there is one block per
     * thread.
     */
    static LocalRows wrapSparse(SparseRows features, double[][] targets, double[] weights, long budgetBytes) {
        LocalRows rows = new LocalRows(
                features.getColumnCount(),
                targets[0].length,
                Precision.DOUBLE,
                targets.length,
                budgetBytes,
                0,
                getDefaultSpillDirectory(),
                0);
        int chunkRowCount = 1 + (targets.length - 1) / Parallel.getThreadCount();
        for (int startIndex = 0; startIndex < targets.length; startIndex += chunkRowCount) {
            int endIndex = Math.min(targets.length, startIndex + chunkRowCount);
            rows.blocks.add(new SparseBlock(
                    rows.blocks.size(),
                    features.sliceRows(startIndex, endIndex),
                    Arrays.copyOfRange(targets, startIndex, endIndex),
                    Arrays.copyOfRange(weights, startIndex, endIndex)));
            rows.filePositions.add(-1L);
        }
        return rows;
    }

    private LocalRows(
            int featureCount,
            int problemCount,
            Precision precision,
            long rowCount,
            long budgetBytes,
            int partitionIndex,
            Path spillDirectory,
            long rowBytes) {
        firstBlockId = (long) partitionIndex << Integer.SIZE;
        this.featureCount = featureCount;
        this.problemCount = problemCount;
        this.precision = precision;
        // Small data sets are also split into several blocks, so that all cores are used.
        blockRowCount =
                (int) Math.min(Block.getPreferredRowCount(featureCount, precision), Math.max(512, (rowCount + 7) / 8));
        long blockBytes = blockRowCount * rowBytes;
        long featureBytes = rowCount * rowBytes;
        long solverBytes = rowCount * Block.getStateBytesPerRow(problemCount)
                + Newton.estimateWorkingBytes(featureCount, problemCount)
                // Sparse rows are not copied and have no basis.
                + (rowBytes == 0 ? 0 : Basis.estimateWorkingBytes(featureCount));
        MemoryBudget.require(
                (double) solverBytes + (double) Math.min(featureBytes, 4 * blockBytes),
                budgetBytes,
                String.format(Locale.ROOT, "fitting %,d rows of %,d features", rowCount, featureCount),
                "allow more memory, or use a smaller width");
        long remainingBytes = budgetBytes - solverBytes;
        if (featureBytes <= remainingBytes - remainingBytes / 8) {
            bufferCount = 0;
            remainingResidentBytes = Long.MAX_VALUE;
            availableBytes = remainingBytes - featureBytes;
            spillFile = null;
        } else {
            bufferCount = (int) Math.max(2, Math.min(MAX_BUFFERS, remainingBytes / 2 / blockBytes));
            availableBytes = remainingBytes / 4;
            remainingResidentBytes = Math.max(0, remainingBytes - availableBytes - bufferCount * blockBytes);
            spillFile = new SpillFile(spillDirectory, featureBytes - remainingResidentBytes);
        }
    }

    static Path getDefaultSpillDirectory() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** Returns the maximum row count of one call to {@link #addBlock}. */
    public int getBlockRowCount() {
        return blockRowCount;
    }

    /** Adds a block; the parameters are those of {@link Block#create}. */
    public void addBlock(double[][] targets, double @Nullable [] weights, Consumer<Matrix> featureWriter) {
        long bytes = (long) targets.length * Block.computeStride(featureCount) * precision.getByteCount();
        if (bytes <= remainingResidentBytes) {
            remainingResidentBytes -= bytes;
            blocks.add(Block.create(
                    firstBlockId + blocks.size(), precision, featureCount, targets, weights, featureWriter));
            filePositions.add(-1L);
            return;
        }
        SpillFile spill = Objects.requireNonNull(spillFile);
        long position = spill.reserve(bytes);
        Block block = new Block(firstBlockId + blocks.size(), featureCount, targets, weights);
        block.loader = () -> {
            Matrix buffer = acquireBuffer(block);
            spill.read(buffer, position);
            return buffer;
        };
        blocks.add(block);
        filePositions.add(position);
        block.writeFeatures(acquireBuffer(block), featureWriter);
        releaseBuffer(block);
    }

    /**
     * Adds any number of rows, split into blocks.
     *
     * @param featureWriter receives the index of a block's first row and the matrix to fill
     */
    public void addRows(double[][] targets, double @Nullable [] weights, BiConsumer<Integer, Matrix> featureWriter) {
        for (int startIndex = 0; startIndex < targets.length; startIndex += blockRowCount) {
            int first = startIndex;
            int endIndex = Math.min(targets.length, startIndex + blockRowCount);
            addBlock(
                    Arrays.copyOfRange(targets, startIndex, endIndex),
                    weights == null ? null : Arrays.copyOfRange(weights, startIndex, endIndex),
                    out -> featureWriter.accept(first, out));
        }
    }

    /** Returns whether any features are spilled to disk. */
    public boolean isSpilled() {
        return spillFile != null;
    }

    @Override
    public int getFeatureCount() {
        return featureCount;
    }

    @Override
    public int getProblemCount() {
        return problemCount;
    }

    @Override
    public Precision getPrecision() {
        return precision;
    }

    @Override
    public boolean isSparse() {
        return !blocks.isEmpty() && blocks.get(0) instanceof SparseBlock;
    }

    @Override
    public long getAvailableBytes() {
        return availableBytes;
    }

    @Override
    public void update(Update change) {
        forEachBlock(getShardCount(), (block, shardIndex) -> change.applyTo(block));
    }

    @Override
    public Matrix sum(Precision totalPrecision, int rowCount, int columnCount, Term term) {
        Matrix[] totals = new Matrix[getShardCount()];
        Arrays.setAll(totals, shardIndex -> Matrix.allocate(totalPrecision, rowCount, columnCount));
        forEachBlock(totals.length, (block, shardIndex) -> term.addTo(totals[shardIndex], block));
        for (int shardIndex = 1; shardIndex < totals.length; shardIndex++) {
            totals[0].add(totals[shardIndex]);
            totals[shardIndex].close();
        }
        return totals[0];
    }

    @Override
    public int getPartitionCount() {
        return 1;
    }

    @Override
    public int getThreadsPerPartition() {
        return Parallel.getThreadCount();
    }

    @Override
    public Matrix sweep(int rowCount, int columnCount, Sweep sweep) {
        Matrix total = Matrix.allocateDoubles(rowCount, columnCount);
        sweep.addTo(total, this);
        return total;
    }

    /** Passes all blocks to {@code visitor} in random order, in windows whose features fit in the buffers. */
    void forEachWindow(RandomStream random, Consumer<List<Block>> visitor) {
        List<Block> window = new ArrayList<>();
        int spilledCount = 0;
        int[] order = random.nextPermutation(blocks.size());
        for (int i = 0; i < order.length; i++) {
            window.add(blocks.get(order[i]));
            spilledCount += filePositions.get(order[i]) < 0 ? 0 : 1;
            if (i == order.length - 1 || (spilledCount > 0 && spilledCount == bufferCount)) {
                Parallel.forEach(
                        isSpilled() ? window.size() : 0, j -> window.get(j).getFeatures());
                visitor.accept(window);
                window.forEach(this::releaseBuffer);
                window.clear();
                spilledCount = 0;
            }
        }
    }

    IncrementalWeights createIncrementalWeights(double[] start) {
        return isSparse()
                ? ((SparseBlock) blocks.get(0)).createIncrementalWeights(start)
                : new IncrementalWeights.Dense(Matrix.fromRows(precision, start));
    }

    long countRows() {
        return blocks.stream().mapToLong(block -> block.rowCount).sum();
    }

    long getFirstBlockId() {
        return firstBlockId;
    }

    /** Returns the number of shards. Blocks are assigned to shards statically, so sums are deterministic. */
    private int getShardCount() {
        return Math.max(1, Math.min(Parallel.getThreadCount(), isSpilled() ? bufferCount : blocks.size()));
    }

    private void forEachBlock(int shardCount, ObjIntConsumer<Block> action) {
        Thread caller = Thread.currentThread();
        Parallel.forEach(shardCount, shardIndex -> {
            for (int i = shardIndex; i < blocks.size() && !caller.isInterrupted(); i += shardCount) {
                action.accept(blocks.get(i), shardIndex);
                releaseBuffer(blocks.get(i));
            }
        });
        Checks.throwIfInterrupted();
    }

    private Matrix acquireBuffer(Block block) {
        Matrix freeBuffer = freeBuffers.poll();
        Matrix buffer = freeBuffer != null
                ? freeBuffer
                : Matrix.allocate(precision, blockRowCount, Block.computeStride(featureCount));
        acquiredBuffers.put(block, buffer);
        return buffer.sliceRows(0, block.rowCount);
    }

    /** Returns the buffer of a spilled block to the pool, after writing modified features to disk. */
    private void releaseBuffer(Block block) {
        Matrix buffer = acquiredBuffers.remove(block);
        if (buffer != null) {
            if (block.featuresChanged) {
                Objects.requireNonNull(spillFile)
                        .write(buffer.sliceRows(0, block.rowCount), filePositions.get((int) block.id));
            }
            block.featuresChanged = false;
            block.storage = null;
            freeBuffers.add(buffer);
        }
    }

    @Override
    public void close() {
        blocks.forEach(Block::close);
        freeBuffers.forEach(Matrix::close);
        acquiredBuffers.values().forEach(Matrix::close);
        if (spillFile != null) {
            spillFile.close();
        }
    }
}
