package io.github.randomfeatures.validation;

import io.github.randomfeatures.random.RandomStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.shade.guava.primitives.Ints;

/** Validates on random whole groups. If every row is its own group, this is stratified random validation. */
final class GroupSplitter implements DataSplitter {
    /** The cost of a leave-group-out score grows with the size of the group. */
    private static final int MAX_LEAVE_OUT_GROUP_SIZE = 64;

    private static final double MAX_LARGE_GROUP_FRACTION = 0.2;

    private final ValidationScheme scheme;
    private final int[] classIndices;
    private final int[] groupIds;

    /** @param groupIds for each row, the index of any one fixed row of its group */
    GroupSplitter(ValidationScheme scheme, int[] classIndices, int[] groupIds) {
        this.scheme = scheme;
        this.classIndices = classIndices;
        this.groupIds = groupIds;
    }

    @Override
    public ValidationScheme getScheme() {
        return scheme;
    }

    @Override
    public Iterator<Fold> createFolds(int[] rows, int validationRowCount, BitSet excludedRows) {
        Deque<int[]> groups = new ArrayDeque<>(listValidationGroups(rows, excludedRows));
        return Stream.generate(() -> takeLastGroups(groups, validationRowCount))
                .takeWhile(taken -> !taken.isEmpty())
                .map(taken -> createFold(rows, taken))
                .iterator();
    }

    @Override
    public int[] assignPartitions(int partitionCount) {
        return Partitions.assignInOrder(IntStream.range(0, groupIds.length).toArray(), groupIds, partitionCount);
    }

    @Override
    public Fold createLeaveOutFold(int[] rows, int validationRowCount, BitSet excludedRows) {
        Deque<int[]> groups = new ArrayDeque<>(listValidationGroups(rows, excludedRows));
        int eligibleRowCount = countRows(groups);
        groups.removeIf(group -> group.length > MAX_LEAVE_OUT_GROUP_SIZE);
        if (countRows(groups) < (1 - MAX_LARGE_GROUP_FRACTION) * eligibleRowCount) {
            return DataSplitter.super.createLeaveOutFold(rows, validationRowCount, excludedRows);
        }
        List<int[]> taken = takeLastGroups(groups, validationRowCount);
        Fold fold = createFold(rows, taken);
        return new Fold(
                fold.trainingRows(),
                fold.validationRows(),
                taken.stream().mapToInt(group -> group.length).toArray());
    }

    /**
     * Returns the groups that may be validated, ordered by the index of one pseudo-randomly chosen member. Ordering by
     * the first member would leave only small groups at the end.
     */
    private List<int[]> listValidationGroups(int[] rows, BitSet excludedRows) {
        int[] sizes = new int[groupIds.length];
        int[] representatives = new int[groupIds.length];
        for (int row : rows) {
            int groupId = groupIds[row];
            if (sizes[groupId]++ == 0
                    || RandomStream.deriveSeed(0, row) < RandomStream.deriveSeed(0, representatives[groupId])) {
                representatives[groupId] = row;
            }
        }
        int[][] members = new int[groupIds.length][];
        for (int position = rows.length - 1; position >= 0; position--) {
            int groupId = groupIds[rows[position]];
            members[groupId] = members[groupId] == null ? new int[sizes[groupId]] : members[groupId];
            members[groupId][--sizes[groupId]] = rows[position];
        }
        BitSet trainingGroups = new BitSet();
        excludedRows.stream().forEach(row -> trainingGroups.set(groupIds[row]));
        BitSet trainedClasses = new BitSet();
        List<int[]> groups = new ArrayList<>();
        for (int row : rows) {
            int[] group = members[groupIds[row]];
            if (representatives[groupIds[row]] == row) {
                boolean isEligible = !trainingGroups.get(groupIds[row]) && 2 * group.length <= rows.length;
                for (int member : group) {
                    isEligible &= trainedClasses.get(classIndices[member]);
                }
                if (isEligible) {
                    groups.add(group);
                } else {
                    Arrays.stream(group).forEach(member -> trainedClasses.set(classIndices[member]));
                }
            }
        }
        return groups;
    }

    private static List<int[]> takeLastGroups(Deque<int[]> groups, int minRowCount) {
        Deque<int[]> taken = new ArrayDeque<>();
        for (int rowCount = 0; rowCount < minRowCount && !groups.isEmpty(); rowCount += taken.getFirst().length) {
            taken.addFirst(groups.removeLast());
        }
        return List.copyOf(taken);
    }

    private static Fold createFold(int[] rows, List<int[]> validationGroups) {
        int[] validationRows = Ints.concat(validationGroups.toArray(int[][]::new));
        BitSet isValidated = new BitSet();
        Arrays.stream(validationRows).forEach(isValidated::set);
        return Fold.create(rows, row -> !isValidated.get(row), validationRows);
    }

    private static int countRows(Deque<int[]> groups) {
        return groups.stream().mapToInt(group -> group.length).sum();
    }
}
