-- AlterTable
ALTER TABLE "bindings" ADD COLUMN     "isCustomised" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "profileId" TEXT,
ALTER COLUMN "nodeId" DROP NOT NULL;

-- AlterTable
ALTER TABLE "calls" ADD COLUMN     "agentId" TEXT,
ADD COLUMN     "serialNumber" TEXT;

-- AlterTable
ALTER TABLE "nodes" ADD COLUMN     "offServiceIds" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "profileId" TEXT,
ADD COLUMN     "variables" JSONB NOT NULL DEFAULT '{}';

-- AlterTable
ALTER TABLE "services" ADD COLUMN     "catalogNodeId" TEXT;

-- CreateTable
CREATE TABLE "profiles" (
    "id" TEXT NOT NULL,
    "position" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "isDefault" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "profiles_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "credentials" (
    "nodeId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "values" TEXT,
    "grant" TEXT,
    "failure" JSONB,

    CONSTRAINT "credentials_pkey" PRIMARY KEY ("nodeId","serviceId")
);

-- CreateTable
CREATE TABLE "node_hours" (
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "nodeId" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,

    CONSTRAINT "node_hours_pkey" PRIMARY KEY ("hour","nodeId")
);

-- CreateIndex
CREATE UNIQUE INDEX "profiles_name_key" ON "profiles"("name");

-- CreateIndex
CREATE INDEX "credentials_serviceId_idx" ON "credentials"("serviceId");

-- CreateIndex
CREATE UNIQUE INDEX "bindings_profileId_serviceId_key" ON "bindings"("profileId", "serviceId");

-- CreateIndex
CREATE INDEX "nodes_profileId_idx" ON "nodes"("profileId");

-- AddForeignKey
ALTER TABLE "nodes" ADD CONSTRAINT "nodes_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "profiles"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "credentials" ADD CONSTRAINT "credentials_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "credentials" ADD CONSTRAINT "credentials_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "services"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "bindings" ADD CONSTRAINT "bindings_profileId_fkey" FOREIGN KEY ("profileId") REFERENCES "profiles"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- What the call log still holds.
INSERT INTO "node_hours"
SELECT date_trunc('hour', "at", 'UTC'), "nodeId", count(*), count(*) FILTER (WHERE "outcome" NOT IN ('ok', 'held'))
FROM "calls" GROUP BY 1, 2;
