CREATE TABLE "audit_entries" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "action" TEXT NOT NULL,
    "via" TEXT NOT NULL,
    "userId" TEXT,
    "userName" TEXT,
    "keyName" TEXT,
    "address" TEXT,
    "fields" JSONB NOT NULL,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "audit_subjects" (
    "entryId" BIGINT NOT NULL,
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,

    CONSTRAINT "audit_subjects_pkey" PRIMARY KEY ("entryId","id")
);
CREATE INDEX "audit_subjects_id_idx" ON "audit_subjects"("id");
ALTER TABLE "audit_subjects" ADD CONSTRAINT "audit_subjects_entryId_fkey" FOREIGN KEY ("entryId") REFERENCES "audit_entries"("id") ON DELETE CASCADE ON UPDATE CASCADE;
