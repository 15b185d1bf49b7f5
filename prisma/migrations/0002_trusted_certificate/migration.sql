ALTER TABLE "nodes" ADD COLUMN "trustedCertificate" TEXT;
