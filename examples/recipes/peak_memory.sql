-- @recipe 1
-- @help How much device memory did each rank need at its peak? (record it with profile_memory=True)
-- @flag component text PTA+GE Whose memory to count: PTA is PyTorch's allocator, and GE the graph engine's

-- Beside a lone max(), SQLite takes the other columns from the row that has it.
-- @map peak
SELECT max(allocatedBytes) AS allocated, reservedBytes AS reserved, timeNs
FROM memory
WHERE component = :component
GROUP BY component;

-- @reduce PeakMemoryByRank Each rank's most allocated memory, what was reserved then, and how far it is from the median rank's.
-- @chart bar Rank AllocatedMiB
SELECT rank AS Rank, allocated / 1048576.0 AS AllocatedMiB, reserved / 1048576.0 AS ReservedMiB,
       (allocated - (SELECT median(allocated) FROM peak)) / 1048576.0 AS OverMedianMiB, timeNs AS Timestamp
FROM peak
ORDER BY allocated DESC, rank;
