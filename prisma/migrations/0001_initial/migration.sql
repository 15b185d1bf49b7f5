-- CreateEnum
CREATE TYPE "Dialect" AS ENUM ('cloud', 'relay', 'standard');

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
    "dialect" "Dialect",
    "maxReplyBytes" INTEGER NOT NULL DEFAULT 8192,
    "deadlineMs" INTEGER NOT NULL DEFAULT 25000,
    "restarts" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "nodes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "node_statuses" (
    "nodeId" TEXT NOT NULL,
    "replicaId" TEXT,
    "isConnected" BOOLEAN NOT NULL,
    "firstConnectedAt" TIMESTAMPTZ(3),
    "lastConnectedAt" TIMESTAMPTZ(3),
    "lastDisconnectedAt" TIMESTAMPTZ(3),
    "lastListedAt" TIMESTAMPTZ(3),
    "lastCalledAt" TIMESTAMPTZ(3),
    "closesAfterList" INTEGER NOT NULL DEFAULT 0,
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
    "declaredOn" BOOLEAN,
    "grant" TEXT,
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
    "fixedArguments" JSONB NOT NULL DEFAULT '{}',
    "overrides" JSONB NOT NULL DEFAULT '{}',

    CONSTRAINT "bindings_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "declared_addresses" (
    "source" "AddressSource" NOT NULL,
    "addressHash" TEXT NOT NULL,
    "address" TEXT NOT NULL,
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
    "nodeId" TEXT,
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

-- CreateTable
CREATE TABLE "calls" (
    "id" BIGSERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "nodeId" TEXT NOT NULL,
    "nodeName" TEXT NOT NULL,
    "front" TEXT NOT NULL,
    "serviceId" TEXT,
    "serviceName" TEXT,
    "tool" TEXT NOT NULL,
    "outcome" TEXT NOT NULL,
    "durationMs" INTEGER NOT NULL,
    "adaptations" TEXT[],
    "cause" TEXT,
    "arguments" TEXT,
    "result" TEXT,
    "sentArguments" TEXT,
    "reply" TEXT,

    CONSTRAINT "calls_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "call_hours" (
    "hour" TIMESTAMPTZ(3) NOT NULL,
    "serviceName" TEXT NOT NULL,
    "tool" TEXT NOT NULL,
    "calls" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "totalMs" DOUBLE PRECISION NOT NULL,
    "maxMs" INTEGER NOT NULL,

    CONSTRAINT "call_hours_pkey" PRIMARY KEY ("hour","serviceName","tool")
);

-- CreateTable
CREATE TABLE "connections" (
    "nodeId" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "endedAt" TIMESTAMPTZ(3),
    "cause" JSONB,

    CONSTRAINT "connections_pkey" PRIMARY KEY ("nodeId","startedAt")
);

-- CreateTable
CREATE TABLE "conversations" (
    "id" TEXT NOT NULL,
    "title" TEXT NOT NULL DEFAULT '',
    "nodeId" TEXT,
    "model" TEXT NOT NULL DEFAULT '',
    "systemPrompt" TEXT NOT NULL DEFAULT '',
    "temperature" DOUBLE PRECISION,
    "maxTokens" INTEGER,
    "asSpeaker" BOOLEAN NOT NULL DEFAULT false,
    "offServiceIds" TEXT[],
    "messages" TEXT NOT NULL DEFAULT '[]',
    "updatedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "conversations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "replicas" (
    "id" TEXT NOT NULL,
    "renewedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "replicas_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "shards" (
    "id" TEXT NOT NULL,
    "replicaId" TEXT,
    "renewedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "shards_pkey" PRIMARY KEY ("id")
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

-- CreateIndex
CREATE INDEX "tokens_nodeId_idx" ON "tokens"("nodeId");

-- CreateIndex
CREATE INDEX "calls_nodeId_id_idx" ON "calls"("nodeId", "id");

-- CreateIndex
CREATE INDEX "connections_endedAt_idx" ON "connections"("endedAt");

-- CreateIndex
CREATE INDEX "conversations_nodeId_idx" ON "conversations"("nodeId");

-- AddForeignKey
ALTER TABLE "node_statuses" ADD CONSTRAINT "node_statuses_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "bindings" ADD CONSTRAINT "bindings_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "bindings" ADD CONSTRAINT "bindings_serviceId_fkey" FOREIGN KEY ("serviceId") REFERENCES "services"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "declared_addresses" ADD CONSTRAINT "declared_addresses_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "connections" ADD CONSTRAINT "connections_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_nodeId_fkey" FOREIGN KEY ("nodeId") REFERENCES "nodes"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- The shards
INSERT INTO "shards" ("id") SELECT lpad(to_hex(n), 2, '0') FROM generate_series(0, 255) AS n;
