-- CreateEnum
CREATE TYPE "ServiceSource" AS ENUM ('system', 'file', 'database');

-- CreateEnum
CREATE TYPE "AddressSource" AS ENUM ('file', 'environment');

-- CreateEnum
CREATE TYPE "TokenKind" AS ENUM ('setup', 'login', 'key');

-- CreateTable
CREATE TABLE "nodes" (
    "id" TEXT NOT NULL,
    "position" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "address" TEXT,
    "addressHash" TEXT,
    "isEnabled" BOOLEAN NOT NULL DEFAULT false,
    "restarts" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "nodes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "node_statuses" (
    "nodeId" TEXT NOT NULL,
    "processId" TEXT NOT NULL,
    "isConnected" BOOLEAN NOT NULL,
    "lastConnectedAt" TIMESTAMPTZ(3),
    "lastDisconnectedAt" TIMESTAMPTZ(3),
    "lastListedAt" TIMESTAMPTZ(3),
    "lastError" JSONB,
    "failedAttempts" INTEGER NOT NULL,
    "nextAttemptAt" TIMESTAMPTZ(3),

    CONSTRAINT "node_statuses_pkey" PRIMARY KEY ("nodeId")
);

-- CreateTable
CREATE TABLE "services" (
    "id" TEXT NOT NULL,
    "position" SERIAL NOT NULL,
    "source" "ServiceSource" NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "definition" TEXT NOT NULL,
    "isEnabled" BOOLEAN NOT NULL DEFAULT true,
    "missingSince" TIMESTAMPTZ(3),
    "catalog" TEXT,
    "syncedAt" TIMESTAMPTZ(3),
    "health" JSONB,

    CONSTRAINT "services_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "bindings" (
    "id" TEXT NOT NULL,
    "position" SERIAL NOT NULL,
    "nodeId" TEXT NOT NULL,
    "serviceId" TEXT NOT NULL,
    "isActive" BOOLEAN NOT NULL DEFAULT true,
    "tools" JSONB,

    CONSTRAINT "bindings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "declared_addresses" (
    "source" "AddressSource" NOT NULL,
    "addressHash" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "nodeId" TEXT,

    CONSTRAINT "declared_addresses_pkey" PRIMARY KEY ("source","addressHash")
);

-- CreateTable
CREATE TABLE "tokens" (
    "id" TEXT NOT NULL,
    "kind" "TokenKind" NOT NULL,
    "hash" TEXT NOT NULL,
    "name" TEXT NOT NULL DEFAULT '',
    "prefix" TEXT NOT NULL DEFAULT '',
    "origin" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3),

    CONSTRAINT "tokens_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "properties" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "properties_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE UNIQUE INDEX "nodes_name_key" ON "nodes"("name");

-- CreateIndex
CREATE UNIQUE INDEX "nodes_addressHash_key" ON "nodes"("addressHash");

-- CreateIndex
CREATE UNIQUE INDEX "services_source_name_key" ON "services"("source", "name");

-- CreateIndex
CREATE INDEX "bindings_serviceId_idx" ON "bindings"("serviceId");

-- CreateIndex
CREATE UNIQUE INDEX "bindings_nodeId_serviceId_key" ON "bindings"("nodeId", "serviceId");

-- CreateIndex
CREATE INDEX "declared_addresses_nodeId_idx" ON "declared_addresses"("nodeId");

-- CreateIndex
CREATE UNIQUE INDEX "tokens_hash_key" ON "tokens"("hash");

-- AddForeignKey
ALTER TABLE "node_statuses" ADD CONSTRAINT "node_statuses_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "bindings" ADD CONSTRAINT "bindings_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "bindings" ADD CONSTRAINT "bindings_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "services"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "declared_addresses" ADD CONSTRAINT "declared_addresses_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE SET NULL ON UPDATE CASCADE;
