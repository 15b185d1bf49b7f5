-- AlterTable
ALTER TABLE "node_statuses" ADD COLUMN     "firstConnectedAt" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "calls" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "nodeId" TEXT NOT NULL,
    "nodeName" TEXT NOT NULL,
    "front" TEXT NOT NULL,
    "serviceId" TEXT,
    "serviceName" TEXT,
    "tool" TEXT NOT NULL,
    "outcome" TEXT NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "adaptations" TEXT[],
    "cause" TEXT,
    "arguments" TEXT,
    "result" TEXT,
    "sentArguments" TEXT,
    "reply" TEXT,

    CONSTRAINT "calls_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "call_hours" (
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "serviceName" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "totalMs" DOUBLE PRECISION NOT NULL,
    "maxMs" INTEGER NOT NULL,

    CONSTRAINT "call_hours_pkey" PRIMARY KEY ("hour","serviceName","tool")
);

-- CreateTable
CREATE TABLE "connections" (
    "nodeId" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),
    "cause" JSONB,

    CONSTRAINT "connections_pkey" PRIMARY KEY ("nodeId","startedAt")
);

-- CreateIndex
CREATE INDEX "calls_nodeId_id_idx" ON "calls"("nodeId", "id");

-- CreateIndex
CREATE INDEX "connections_endedAt_idx" ON "connections"("endedAt");

-- AddForeignKey
ALTER TABLE "connections" ADD CONSTRAINT "connections_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;
