CREATE TABLE "call_blocks" (
    "id" BIGINT NOT NULL,
    "signature" BYTEA,
    "bits" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "call_blocks_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "call_blocks_bits_id_idx" ON "call_blocks"("bits", "id");

-- Without compression, one byte of a signature can be read without the rest.
ALTER TABLE call_blocks ALTER signature SET STORAGE EXTERNAL;

-- A write to a call clears its block's signature, so that none misses a text or outlives one. The block's row stays locked
-- until the commit, also where it had no signature, which keeps another replica from signing the block meanwhile.
CREATE FUNCTION clear_signatures() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO call_blocks AS block (id) SELECT DISTINCT id / 256 FROM written ORDER BY 1
  ON CONFLICT (id) DO UPDATE SET signature = NULL, bits = 0 WHERE block.bits > 0;
  RETURN NULL;
END $$;

CREATE TRIGGER clear_signatures_insert AFTER INSERT ON calls REFERENCING NEW TABLE AS written EXECUTE FUNCTION clear_signatures();
CREATE TRIGGER clear_signatures_update AFTER UPDATE ON calls REFERENCING NEW TABLE AS written EXECUTE FUNCTION clear_signatures();
CREATE TRIGGER clear_signatures_delete AFTER DELETE ON calls REFERENCING OLD TABLE AS written EXECUTE FUNCTION clear_signatures();

INSERT INTO call_blocks (id) SELECT DISTINCT id / 256 FROM calls;
