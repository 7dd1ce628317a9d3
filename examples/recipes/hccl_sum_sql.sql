-- @recipe 1
-- @help Which collectives cost the most, and on which ranks? (hccl_sum, in SQL)
-- @flag top_num int 15 How many of the costliest operators to list

-- @map operators
SELECT name, type, durationNs AS ns FROM collectives;

-- @map types
SELECT type AS OpType, count(ns) AS Count, avg(ns) AS MeanNs, stddev(ns) AS StdNs, min(ns) AS MinNs,
       quantile(ns, 0.25) AS Q1Ns, median(ns) AS MedianNs, quantile(ns, 0.75) AS Q3Ns, max(ns) AS MaxNs,
       total(ns) AS SumNs
FROM (SELECT type, durationNs AS ns FROM collectives WHERE type IS NOT NULL)
GROUP BY type;

-- @map members
SELECT DISTINCT groupName FROM collectives WHERE groupName IS NOT NULL;

-- @reduce SqlHcclAllRankStats Each type of collective, over all ranks.
-- @chart bar OpType SumNs
SELECT type AS OpType, count(ns) AS Count, avg(ns) AS MeanNs, stddev(ns) AS StdNs, min(ns) AS MinNs,
       quantile(ns, 0.25) AS Q1Ns, median(ns) AS MedianNs, quantile(ns, 0.75) AS Q3Ns, max(ns) AS MaxNs,
       total(ns) AS SumNs
FROM operators WHERE type IS NOT NULL
GROUP BY type;

-- @reduce SqlHcclPerRankStats Each type on each rank.
-- @chart line Rank SumNs OpType
SELECT OpType, Count, MeanNs, StdNs, MinNs, Q1Ns, MedianNs, Q3Ns, MaxNs, SumNs, rank AS Rank FROM types;

-- @reduce SqlHcclTopOpStats The operator names with the longest mean.
WITH longest AS (
    SELECT name FROM operators WHERE name IS NOT NULL GROUP BY name ORDER BY avg(ns) DESC, name LIMIT :top_num)
SELECT name AS OpName, count(ns) AS Count, avg(ns) AS MeanNs, stddev(ns) AS StdNs, min(ns) AS MinNs,
       quantile(ns, 0.25) AS Q1Ns, median(ns) AS MedianNs, quantile(ns, 0.75) AS Q3Ns, max(ns) AS MaxNs,
       total(ns) AS SumNs,
       (SELECT rank FROM operators WHERE name = o.name ORDER BY ns NULLS LAST, rank) AS MinRank,
       (SELECT rank FROM operators WHERE name = o.name ORDER BY ns DESC, rank) AS MaxRank
FROM operators AS o WHERE name IN longest
GROUP BY name
ORDER BY MeanNs DESC, name;

-- @reduce SqlHcclGroupNameMap Each group, and its ranks.
SELECT groupName AS GroupName, group_concat(rank, ';') AS Ranks FROM members GROUP BY groupName;
