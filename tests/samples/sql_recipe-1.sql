-- @recipe 1
-- @help A sample of format 1, with each directive and each type of flag. It must never change.
-- @flag shortest_ns int 0 Leave out shorter tasks
-- @flag scale real 1.5 What to multiply the times by
-- @flag label text 'it''s a sample' A text for each row
-- @flag type text NULL Only tasks of this type
-- @flag order up|down down The order of the ranks
-- @flag halve switch Halve the times

-- @map chosen
SELECT startNs, endNs, durationNs FROM tasks WHERE durationNs >= :shortest_ns AND type = coalesce(:type, type);

-- @reduce SampleByRank Each rank's tasks.
-- @chart line Rank Scaled Label
SELECT rank AS Rank, :label AS Label, interval_union(startNs, endNs) * :scale / (1 + :halve) AS Scaled
FROM chosen GROUP BY rank ORDER BY iif(:order = 'up', rank, -rank);

-- @reduce SampleMedian The median rank.
SELECT median(Scaled) AS Scaled FROM SampleByRank;
