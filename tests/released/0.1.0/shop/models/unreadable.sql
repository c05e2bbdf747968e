select case when paid then 1
