package io.github.randomfeatures.io;

import io.github.randomfeatures.Progress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Public data sets known by name. A copy on this machine is used if there is one; otherwise it is downloaded once. */
public enum NamedData {
    /** Handwritten digits, by Yann LeCun, Corinna Cortes and Christopher Burges. */
    MNIST(
            "mnist",
            "https://ossci-datasets.s3.amazonaws.com/mnist/ https://storage.googleapis.com/cvdf-datasets/mnist/",
            """
            ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
            65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
            0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
            ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2
            """),
    /** Photographs of clothes, by Zalando Research. */
    FASHION_MNIST(
            "fashion-mnist",
            "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"
                    + " http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
            """
            c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888
            bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9
            5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b
            0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34
            """);

    private static final List<String> FILE_NAMES = List.of(
            "train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte");
    private static final Path SYSTEM_DIRECTORY = Path.of("/usr/share/datasets");

    private final String datasetName;
    private final String mirrors;
    private final String checksums;

    /** @param checksums the SHA-256 of each file's decompressed bytes */
    NamedData(String datasetName, String mirrors, String checksums) {
        this.datasetName = datasetName;
        this.mirrors = mirrors;
        this.checksums = checksums;
    }

    /** Returns the data set named {@code mnist} or {@code fashion-mnist}. */
    public static Optional<NamedData> findByName(String name) {
        return Stream.of(values()).filter(set -> set.datasetName.equals(name)).findFirst();
    }

    /**
     * Returns the directory of the set's four IDX files: in /usr/share/datasets, where Debian installs it, or else in the user's
     * cache, which is {@code $XDG_CACHE_HOME/randfeat} or {@code ~/.cache/randfeat}.
     */
    public Path resolveDirectory(Progress progress) {
        String cacheHome = System.getenv("XDG_CACHE_HOME");
        Path cacheDirectory = cacheHome == null || cacheHome.isEmpty()
                ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(cacheHome);
        List<URI> mirrorUris =
                Stream.of(mirrors.split(" ", -1)).map(URI::create).toList();
        return resolveDirectory(
                SYSTEM_DIRECTORY,
                cacheDirectory.resolve("randfeat"),
                new Download(mirrorUris, new ProxySettings(System.getenv()), progress));
    }

    Path resolveDirectory(Path systemDirectory, Path cacheDirectory, Download download) {
        Path installed = systemDirectory.resolve(datasetName);
        if (FILE_NAMES.stream().allMatch(file -> containsFile(installed, file))) {
            return installed;
        }
        Path directory = cacheDirectory.resolve(datasetName);
        List<String> digests = checksums.lines().toList();
        for (int i = 0; i < FILE_NAMES.size(); i++) {
            if (!containsFile(directory, FILE_NAMES.get(i))) {
                download.fetchFile(directory.resolve(FILE_NAMES.get(i) + ".gz"), digests.get(i));
            }
        }
        return directory;
    }

    private static boolean containsFile(Path directory, String file) {
        return Files.isRegularFile(directory.resolve(file + ".gz")) || Files.isRegularFile(directory.resolve(file));
    }
}
