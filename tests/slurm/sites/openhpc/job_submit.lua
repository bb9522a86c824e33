function slurm_job_submit(job, partitions, uid)
    if job.name == "forbidden" then
        slurm.log_user("the site refuses this name")
        return slurm.ERROR
    end
    job.comment = "seen by lua"
    return slurm.SUCCESS
end

function slurm_job_modify(change, job, partitions, uid)
    return slurm.SUCCESS
end
