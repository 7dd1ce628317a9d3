"""What is measured. A new benchmark of a known kind is one more line."""

from .floor import Floor
from .growth import Growth
from .opening import Opening
from .panning import Panning
from .raw import Bounded, Export, FromRaw
from .recipe import SqlRecipe
from .rival import Rival
from .scaling import Scaling
from .scan import Scan
from .setup import Work
from .several import Comparison, Everything
from .spread import SUMMARIES, Dispatch, Overhead, ReduceShare
from .storage import Storage
from .trace import Trace
from .versus import Versus

_FOUR_RANKS = ("--rank_list", "0,1,2,3")  # where the peer takes minutes for all sixteen
_TWO_RANKS = ("--rank_list", "0,1")
_TWO_STAGES = ("--rank_list", "0,8")
_GPU_BASELINE = ("--baseline_profiling_path", "{input}/gpu_baseline.sqlite")  # it has two devices

_TIMES = ("ClusterCommunicationTime", "ClusterCommunicationBandwidth")
_ALL = (*_TIMES, "ClusterCommunicationMatrix")

WORK: list[Work] = [
    Versus("hccl_sum", "bench", speedup=100, memory_share=1 / 5, over_floor=3, alternates=True),
    Versus("cann_api_sum", "bench", speedup=100, memory_share=1 / 5, over_floor=3, alternates=True),
    Versus("compute_op_sum", "bench", speedup=100, memory_share=1 / 5, over_floor=3, alternates=True),
    Versus("mstx_sum", "bench", speedup=100, memory_share=1 / 5, over_floor=3, alternates=True),
    Versus("hccl_sum", "wide", speedup=100, alternates=True),
    Versus("communication_bottleneck", "bench", speedup=50),
    Versus("all", "bench", speedup=50),
    Versus("all", "wide", speedup=50),
    Versus("all", "wide-text", speedup=50),
    Versus("communication_time", "bench", speedup=50),
    Versus("communication_matrix", "bench", speedup=50),
    Versus("communication_group_map", "bench", speedup=50),
    Versus("communication_time_sum", "bench", speedup=50),
    Versus("communication_matrix_sum", "bench", speedup=50),
    Versus("slow_link", "bench", speedup=50),
    Floor("all", "bench", _ALL),
    Floor("all", "wide", _ALL),
    Floor("communication_time", "bench", _TIMES),
    Floor("communication_time_sum", "bench", _TIMES),
    Floor("slow_link", "bench", ("SlowLinkOps",)),
    Versus("cluster_time_summary", "bench", speedup=50),
    Comparison("bench", speedup=50),
    # The peer's time grows with the square of a step's events: it does not end the whole preset in minutes.
    Versus("computational_op_masking", "bench", speedup=50, flags=("--step_id", "6", "--rank_list", "0,8")),
    Versus("free_analysis", "bench", speedup=50),
    Versus("slow_rank", "bench", speedup=50),
    Versus("freq_analysis", "bench", speedup=50),
    Versus("ep_load_balance", "bench", speedup=50),
    Versus("module_statistic", "bench", speedup=50, flags=_FOUR_RANKS),
    Versus("operator_mfu", "bench", speedup=50, flags=_FOUR_RANKS),
    Versus("calibrate_npu_gpu", "bench", speedup=50, flags=(*_GPU_BASELINE, *_TWO_RANKS)),
    # The peer tries each range against each task, which takes it minutes for a whole rank.
    Versus("mstx2commop", "bench-none", speedup=50, flags=("--step_id", "5", *_TWO_RANKS)),
    # Comparing the changed databases takes the checker half a minute for each rank.
    Versus("p2p_pairing", "bench", speedup=50, flags=_TWO_STAGES, writes_input=True),
    Versus("pp_chart", "bench", speedup=50, flags=_TWO_STAGES, writes_input=True),
    Versus("export_summary", "bench", speedup=50, flags=_FOUR_RANKS, writes_input=True),
    Everything("bench", speedup=100),  # after the modes, whose times it reuses
    Rival("diagnose", "slow_rank", "wide", speedup=10),
    SqlRecipe("hccl_sum_sql", "hccl_sum", "bench", ("HcclAllRankStats", "HcclPerRankStats"), speedup=5),
    Scaling("cann_api_sum", "bench", jobs=2, speedup=1.8),
    Overhead("workers", "bench", most=0.25),
    Overhead("workers", "wide"),
    Overhead("cache", "bench", most=0.10),
    Overhead("cache", "wide"),
    Dispatch(workers=256, shards=100_000, shards_per_s=5000),
    ReduceShare(copies=1),
    ReduceShare(copies=10),
    ReduceShare(copies=10, flags=("--memory", "256M")),
    *(Growth(mode, "ranks", memory_mib=1024) for mode in ("hccl_sum", "diagnose")),
    *(Growth(mode, "length", memory_mib=512) for mode in SUMMARIES.split(",")),
    Storage("hccl_sum", "wide"),
    Storage("cann_api_sum", "bench"),
    Trace(size_mb=1000, mb_per_s=500, spare_mb=100),
    Export("raw-910b-matmul", speedup=20, memory_share=1 / 5),
    Export("raw-devices", speedup=20, memory_share=1 / 5),
    Bounded("raw-910b-matmul-10x", memory_mib=256),
    FromRaw("hccl_sum", "HcclPerRankStats", speedup=100),
    FromRaw("compute_op_sum", "ComputeOpPerRankStatsByOpType", speedup=100),
    Opening("wide", most_mb=10, most_s=2),
    Panning("bench", frames_per_s=30),
    Scan("bench", rows_per_s=80e6),
]
