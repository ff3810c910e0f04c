package io.github.randomfeatures.train;

import io.github.randomfeatures.random.RandomStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** What an accumulator has contained. It detects rows that are added twice, and sums that are older than a model. */
final class AccumulatorHistory {
    /** Identifies a multiset of rows. Because it is a sum of hashes, it does not depend on their order. */
    record RowDigest(long rowCount, long hashSum) {
        static final RowDigest EMPTY = new RowDigest(0, 0);

        /** Inputs are rounded to float, so that the hash does not depend on the precision in which they were read. */
        static long hashRow(double[] inputs, long labelHash) {
            long hash = labelHash;
            for (double input : inputs) {
                hash = Long.rotateLeft((hash + Float.floatToIntBits((float) input)) * 0x9e3779b97f4a7c15L, 29);
            }
            return RandomStream.deriveSeed(hash, 0);
        }

        RowDigest addRow(long rowHash) {
            return new RowDigest(rowCount + 1, hashSum + rowHash);
        }
    }

    /** One for each data set that was added. */
    final Set<RowDigest> digests = new LinkedHashSet<>();

    /** The row counts of the models that the sums descend from or may have produced. */
    final Set<Long> modelRowCounts = new LinkedHashSet<>();

    void writeTo(DataOutput output) throws IOException {
        output.writeInt(digests.size());
        for (RowDigest digest : digests) {
            output.writeLong(digest.rowCount);
            output.writeLong(digest.hashSum);
        }
        output.writeInt(modelRowCounts.size());
        for (long rowCount : modelRowCounts) {
            output.writeLong(rowCount);
        }
    }

    void readFrom(DataInput input) throws IOException {
        for (int remainingCount = input.readInt(); remainingCount > 0; remainingCount--) {
            digests.add(new RowDigest(input.readLong(), input.readLong()));
        }
        for (int remainingCount = input.readInt(); remainingCount > 0; remainingCount--) {
            modelRowCounts.add(input.readLong());
        }
    }
}
