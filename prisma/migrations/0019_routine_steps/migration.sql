-- AlterTable
ALTER TABLE "calls" ADD COLUMN     "routine" TEXT,
ADD COLUMN     "runId" TEXT,
ADD COLUMN     "step" INTEGER;
