-- AlterTable
ALTER TABLE "services" ADD COLUMN     "tokenHash" TEXT;
