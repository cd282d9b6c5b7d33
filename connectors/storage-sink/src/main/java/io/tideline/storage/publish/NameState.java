package io.tideline.storage.publish;

import io.tideline.state.Position;
import io.tideline.state.format.Fields;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Where one table name stands in the files.
 *
 * @param version that of its newest schema file, which its next rows go under
 * @param fingerprint of that schema; empty while the name has no table
 * @param position of its last row or schema change. Existing rows move it only once all are there
 * @param ahead whether an earlier job has published up to there, and the source has yet to pass it
 */
record NameState(long version, String fingerprint, Position position, boolean ahead) {
  static final NameState UNKNOWN = new NameState(0, "", Position.NONE, false);

  NameState withSchema(long newVersion, String newFingerprint) {
    return new NameState(newVersion, newFingerprint, position, ahead);
  }

  NameState reaching(Position next) {
    return new NameState(version, fingerprint, next.isAfter(position) ? next : position, false);
  }

  NameState aheadOfSource() {
    return new NameState(version, fingerprint, position, true);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(version);
    Fields.writeString(fingerprint, out);
    Fields.writeBytes(position.bytes(), out);
    out.writeBoolean(ahead);
  }

  static NameState readVersion1(DataInput in) throws IOException {
    return new NameState(
        in.readLong(),
        Fields.readString(in),
        Position.fromBytes(Fields.readBytes(in)),
        in.readBoolean());
  }
}
