package io.github.randomfeatures.validation;

import java.util.Arrays;

/** Divides ordered rows into partitions without splitting a group. */
final class Partitions {
    private Partitions() {}

    /** Returns the partition index of each row. The partitions are filled from the end of {@code orderedRows}. */
    static int[] assignInOrder(int[] orderedRows, int[] groupIds, int partitionCount) {
        int[] groupSizes = new int[groupIds.length];
        Arrays.stream(groupIds).forEach(groupId -> groupSizes[groupId]++);
        int[] partitionByGroup = new int[groupIds.length];
        long assignedRowCount = 0;
        for (int position = orderedRows.length - 1; position >= 0; position--) {
            int groupId = groupIds[orderedRows[position]];
            if (groupSizes[groupId] > 0) {
                long midpoint = assignedRowCount + groupSizes[groupId] / 2;
                partitionByGroup[groupId] = partitionCount - 1 - (int) (midpoint * partitionCount / groupIds.length);
                assignedRowCount += groupSizes[groupId];
                groupSizes[groupId] = 0;
            }
        }
        return Arrays.stream(groupIds).map(groupId -> partitionByGroup[groupId]).toArray();
    }
}
