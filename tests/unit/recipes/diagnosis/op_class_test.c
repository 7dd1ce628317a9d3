#include "recipes/diagnosis/op_class.h"

#include "support/check.h"

static void operators_get_their_class(void **state)
{
    const struct table *table = table_from_text(*state, "name:text, type:text, task:text, class:text",
                                                "aclnnMatmul_MatMulV3,MatMulV3,AI_CORE,compute;"
                                                "aclnnExpand_BroadcastTo,BroadcastTo,AI_VECTOR_CORE,compute;"
                                                "aclnnInplaceCopy_TensorMove,TensorMove,,compute;"
                                                "model/allreduce/Cast,Cast,AI_CORE,compute;"
                                                "aclnnAdd_AddAiCore_Add,N/A,KERNEL_AIVEC,compute;"
                                                "hcom_send__576_0_1,hcom_send_,HCCL,communication;"
                                                "allgatherAicpuKernel,allgatherAicpuKernel,AI_CPU,communication;"
                                                "aclnnMatmulAllReduce,MatmulAllReduce,MIX_AIC,fused;"
                                                "MoeDistributeDispatchV2,,MIX_AIV,fused;"
                                                ",,MEMCPY_ASYNC,copy;aclrtMemcpy,,,copy;"
                                                ",,Notify Wait,scheduling;aclrtSynchronizeStream,,,scheduling;"
                                                "something,,,other;,,PROFILING_ENABLE,other");
    const enum op_class *classes = op_classify_rows(*state, table, "name", "type", "task");
    for (size_t row = 0; row < table->row_count; row++)
        assert_string_equal(op_class_name(classes[row]), table_texts(table, "class")[row]->chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(operators_get_their_class)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
