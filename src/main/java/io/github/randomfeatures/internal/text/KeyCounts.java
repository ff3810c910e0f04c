package io.github.randomfeatures.internal.text;

import java.util.Arrays;

/** Counts uniformly distributed int keys without boxing them. Keys are indexed in the order of their first addition. */
public final class KeyCounts {
    private int[] keys;
    private int[] counts;

    /** An open-addressing table, at most half full, of 1 + the index of a key. */
    private int[] slots;

    private int keyCount;

    public KeyCounts(int expectedKeyCount) {
        keys = new int[2 * Integer.highestOneBit(Math.max(1, expectedKeyCount))];
        counts = new int[keys.length];
        slots = new int[2 * keys.length];
    }

    public void add(int key, int count) {
        int slot = findSlot(key);
        if (slots[slot] > 0) {
            counts[slots[slot] - 1] += count;
            return;
        }
        keys[keyCount] = key;
        counts[keyCount] = count;
        slots[slot] = ++keyCount;
        if (keyCount == keys.length) {
            doubleCapacity();
        }
    }

    /** Returns the index of {@code key}, or -1 if it was never added. */
    public int findIndex(int key) {
        return slots[findSlot(key)] - 1;
    }

    public int getKeyCount() {
        return keyCount;
    }

    public int getKey(int index) {
        return keys[index];
    }

    public int getCount(int index) {
        return counts[index];
    }

    private int findSlot(int key) {
        int slot = (key >>> 1) & (slots.length - 1);
        while (slots[slot] > 0 && keys[slots[slot] - 1] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private void doubleCapacity() {
        keys = Arrays.copyOf(keys, 2 * keyCount);
        counts = Arrays.copyOf(counts, keys.length);
        slots = new int[2 * keys.length];
        for (int index = 0; index < keyCount; index++) {
            slots[findSlot(keys[index])] = index + 1;
        }
    }
}
