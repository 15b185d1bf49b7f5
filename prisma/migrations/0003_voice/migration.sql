-- CreateEnum
CREATE TYPE "Dialect" AS ENUM ('cloud', 'relay', 'standard');

-- AlterTable
ALTER TABLE "bindings" ADD COLUMN     "fixedArguments" JSONB NOT NULL DEFAULT '{}',
ADD COLUMN     "overrides" JSONB NOT NULL DEFAULT '{}';

-- AlterTable
ALTER TABLE "node_statuses" ADD COLUMN     "closesAfterList" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "lastCalledAt" TIMESTAMPTZ(3);

-- AlterTable
ALTER TABLE "nodes" ADD COLUMN     "deadlineMs" INTEGER NOT NULL DEFAULT 25000,
ADD COLUMN     "dialect" "Dialect",
ADD COLUMN     "maxReplyBytes" INTEGER NOT NULL DEFAULT 8192;
