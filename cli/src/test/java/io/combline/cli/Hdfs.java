package io.combline.cli;

import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.SafeMode;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.schema.MessageType;

/** The shared cluster's files, as any client sees them. */
final class Hdfs {
  private Hdfs() {}

  static FileSystem fileSystem() throws IOException {
    return FileSystem.get(TestServers.cluster().hdfsUri(), new Configuration());
  }

  /** The paths of all files below a folder, without their file system. */
  static List<String> files(String folder) throws IOException {
    return files(fileSystem(), folder);
  }

  static List<String> files(FileSystem fileSystem, String folder) throws IOException {
    List<String> paths = new ArrayList<>();
    if (fileSystem.exists(new Path(folder))) {
      RemoteIterator<LocatedFileStatus> files = fileSystem.listFiles(new Path(folder), true);
      while (files.hasNext()) {
        paths.add(files.next().getPath().toUri().getPath());
      }
    }
    return paths;
  }

  static boolean exists(String path) throws IOException {
    return fileSystem().exists(new Path(path));
  }

  static String read(String file) throws IOException {
    try (InputStream in = fileSystem().open(new Path(file))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  static void write(String file, String text) throws IOException {
    try (var out = fileSystem().create(new Path(file))) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
  }

  /** Enters or leaves safe mode, which a NameNode is in after a restart. */
  static void refuseWrites(boolean refuse) throws IOException {
    ((SafeMode) fileSystem()).setSafeMode(refuse ? SafeModeAction.ENTER : SafeModeAction.LEAVE);
  }

  static void delete(String path) throws IOException {
    fileSystem().delete(new Path(path), true);
  }

  /** The files below a folder that hold a text, in their bytes or in a Parquet value. */
  static List<String> filesWith(String folder, String text) throws IOException {
    List<String> found = new ArrayList<>();
    for (String file : files(folder)) {
      String bytes = read(file);
      if ((bytes + (bytes.startsWith("PAR1") ? parquetValues(file) : "")).contains(text)) {
        found.add(file);
      }
    }
    return found;
  }

  /** The compression of the Parquet files below a folder. */
  static Set<String> codecs(String folder) throws IOException {
    Set<String> codecs = new HashSet<>();
    for (String file : files(folder)) {
      if (read(file).startsWith("PAR1")) {
        try (ParquetFileReader reader = openParquet(file)) {
          reader
              .getRowGroups()
              .forEach(group -> codecs.add(group.getColumns().get(0).getCodec().name()));
        }
      }
    }
    return codecs;
  }

  private static ParquetFileReader openParquet(String file) throws IOException {
    return ParquetFileReader.open(
        HadoopInputFile.fromPath(fileSystem().makeQualified(new Path(file)), new Configuration()));
  }

  private static String parquetValues(String file) throws IOException {
    StringBuilder values = new StringBuilder();
    try (ParquetFileReader reader = openParquet(file)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (var group = reader.readNextRowGroup();
          group != null;
          group = reader.readNextRowGroup()) {
        var rows =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(group, new GroupRecordConverter(schema));
        for (long i = 0; i < group.getRowCount(); i++) {
          values.append(rows.read());
        }
      }
    }
    return values.toString();
  }
}
