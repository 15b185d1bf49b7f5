-- AlterTable
ALTER TABLE "services" ADD COLUMN     "phrases" TEXT;
