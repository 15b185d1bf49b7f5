-- AlterTable
ALTER TABLE "approvals" ADD COLUMN     "decisionId" TEXT,
ADD COLUMN     "hasExpired" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "counted_calls" ADD COLUMN     "foundAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "tokens" ADD COLUMN     "hasExpired" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "running_calls" (
    "id" BIGINT NOT NULL,
    "replicaId" TEXT,
    "missedBeats" INTEGER NOT NULL DEFAULT 0,
    "record" JSONB NOT NULL,

    CONSTRAINT "running_calls_pkey" PRIMARY KEY ("id")
);
