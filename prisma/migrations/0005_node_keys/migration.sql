-- AlterTable
ALTER TABLE "tokens" ADD COLUMN     "nodeId" TEXT;

-- CreateIndex
CREATE INDEX "tokens_nodeId_idx" ON "tokens"("nodeId");

-- AddForeignKey
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;
