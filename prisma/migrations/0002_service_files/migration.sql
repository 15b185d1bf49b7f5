-- AlterTable
ALTER TABLE "services" ADD COLUMN     "declaredOn" BOOLEAN,
ADD COLUMN     "grant" TEXT;
