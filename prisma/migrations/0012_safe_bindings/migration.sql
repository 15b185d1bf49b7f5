ALTER TABLE "nodes"
  ADD COLUMN "places" JSONB NOT NULL DEFAULT '{}',
  ADD COLUMN "keptNames" JSONB NOT NULL DEFAULT '[]';

ALTER TABLE "bindings"
  ADD COLUMN "devices" JSONB,
  ADD COLUMN "toolsOff" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "waivers" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "awaited" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "needsUpgrade" BOOLEAN NOT NULL DEFAULT true;

-- The gateway converts the rows that exist when it starts, since that takes their services' tools into account.
ALTER TABLE "bindings" ALTER COLUMN "needsUpgrade" SET DEFAULT false;

-- An OpenAPI document is read again, to learn the tools with which its new bindings start.
UPDATE "services" SET "syncedAt" = NULL WHERE "catalog" LIKE '%"operations":%';

ALTER TABLE "approvals" ADD COLUMN "awaitedBy" TEXT[] DEFAULT ARRAY[]::TEXT[];
UPDATE "approvals" SET "awaitedBy" = ARRAY['chat'] WHERE "isAwaited";
ALTER TABLE "approvals" DROP COLUMN "isAwaited";
