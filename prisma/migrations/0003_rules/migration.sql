-- AlterTable
ALTER TABLE "bindings" ADD COLUMN     "reviews" JSONB,
ADD COLUMN     "rules" JSONB NOT NULL DEFAULT '{}';

-- AlterTable
ALTER TABLE "calls" ADD COLUMN     "approvedBy" TEXT,
ADD COLUMN     "rule" JSONB;

-- CreateTable
CREATE TABLE "confirmations" (
    "nodeId" TEXT NOT NULL,
    "callerHash" TEXT NOT NULL,
    "callHash" TEXT NOT NULL,
    "ticket" TEXT NOT NULL,
    "call" TEXT NOT NULL,
    "turn" TEXT,
    "askedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "confirmations_pkey" PRIMARY KEY ("nodeId","callerHash","callHash")
);

-- CreateTable
CREATE TABLE "approvals" (
    "id" TEXT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "callHash" TEXT NOT NULL,
    "ticket" TEXT NOT NULL,
    "linkHash" TEXT NOT NULL,
    "call" TEXT NOT NULL,
    "request" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "isApproved" BOOLEAN,
    "decidedBy" TEXT,
    "aliveAt" TIMESTAMPTZ(3),
    "result" TEXT,
    "outcome" TEXT,
    "isAwaited" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "approvals_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "counted_calls" (
    "id" BIGSERIAL NOT NULL,
    "nodeId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "counted_calls_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "approvals_linkHash_key" ON "approvals"("linkHash");

-- CreateIndex
CREATE INDEX "approvals_nodeId_idx" ON "approvals"("nodeId");

-- CreateIndex
CREATE INDEX "counted_calls_nodeId_serviceId_at_idx" ON "counted_calls"("nodeId", "serviceId", "at");

-- AddForeignKey
ALTER TABLE "confirmations" ADD CONSTRAINT "confirmations_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "counted_calls" ADD CONSTRAINT "counted_calls_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;
