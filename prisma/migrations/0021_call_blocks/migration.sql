CREATE TABLE "call_blocks" (
    "id" BIGINT NOT NULL,
    "signature" BYTEA,
    "bits" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "call_blocks_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "call_blocks_bits_id_idx" ON "call_blocks"("bits", "id");

-- Without compression, one byte of a signature can be read without the rest.
ALTER TABLE call_blocks ALTER signature SET STORAGE EXTERNAL;

-- A write to a call clears its block's signature, so that none misses a text or outlives one. The lock keeps other replicas
-- from signing until the commit. A block that has no signature is left untouched, since even a row's lock is written to disk.
CREATE FUNCTION clear_signatures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(hashtext('call blocks'));
  INSERT INTO call_blocks (id)
  SELECT id FROM (SELECT DISTINCT id / 256 AS id FROM written) AS block
  WHERE (SELECT bits FROM call_blocks WHERE id = block.id) IS DISTINCT FROM 0 ORDER BY id
  ON CONFLICT (id) DO UPDATE SET signature = NULL, bits = 0;
  RETURN NULL;
END $$;

CREATE TRIGGER clear_signatures_insert AFTER INSERT ON calls REFERENCING NEW TABLE AS written EXECUTE FUNCTION clear_signatures();
CREATE TRIGGER clear_signatures_update AFTER UPDATE ON calls REFERENCING NEW TABLE AS written EXECUTE FUNCTION clear_signatures();
CREATE TRIGGER clear_signatures_delete AFTER DELETE ON calls REFERENCING OLD TABLE AS written EXECUTE FUNCTION clear_signatures();

INSERT INTO call_blocks (id) SELECT DISTINCT id / 256 FROM calls;
