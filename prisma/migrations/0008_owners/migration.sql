ALTER TYPE "Role" ADD VALUE 'viewer';
ALTER TYPE "Role" ADD VALUE 'member';
ALTER TABLE "users" ADD COLUMN "maxNodes" INTEGER, ADD COLUMN "maxServices" INTEGER, ADD COLUMN "limit" JSONB;

-- All that exists becomes the first admin's.
ALTER TABLE "nodes" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin';
ALTER TABLE "nodes" ADD CONSTRAINT "nodes_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;
DROP INDEX "nodes_name_key";
CREATE UNIQUE INDEX "nodes_ownerId_name_key" ON "nodes"("ownerId", "name");

ALTER TABLE "profiles" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin', ADD COLUMN "isShared" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "profiles" ADD CONSTRAINT "profiles_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;
DROP INDEX "profiles_name_key";
CREATE UNIQUE INDEX "profiles_ownerId_name_key" ON "profiles"("ownerId", "name");

ALTER TABLE "services" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin', ADD COLUMN "isShared" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "services" ADD CONSTRAINT "services_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;
DROP INDEX "services_source_name_key";
CREATE UNIQUE INDEX "services_ownerId_source_name_key" ON "services"("ownerId", "source", "name");

ALTER TABLE "conversations" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin';
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;
CREATE INDEX "conversations_ownerId_idx" ON "conversations"("ownerId");

ALTER TABLE "approvals" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin';

ALTER TABLE "calls" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin', ADD COLUMN "isOurCause" BOOLEAN NOT NULL DEFAULT false;
CREATE INDEX "calls_ownerId_id_idx" ON "calls"("ownerId", "id");

ALTER TABLE "counted_calls" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin', DROP CONSTRAINT "counted_calls_nodeId_fkey";
CREATE INDEX "counted_calls_ownerId_at_idx" ON "counted_calls"("ownerId", "at");

ALTER TABLE "call_hours" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin', DROP CONSTRAINT "call_hours_pkey",
  ADD CONSTRAINT "call_hours_pkey" PRIMARY KEY ("hour", "ownerId", "serviceName", "tool");
ALTER TABLE "node_hours" ADD COLUMN "ownerId" TEXT NOT NULL DEFAULT 'admin', DROP CONSTRAINT "node_hours_pkey",
  ADD CONSTRAINT "node_hours_pkey" PRIMARY KEY ("hour", "nodeId", "ownerId");
